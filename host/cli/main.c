#include <argp.h>
#include <fcntl.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/cli/commands.h"
#include "host/cli/installation.h"
#include "host/cli/messages.h"

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"record", "Sample a command, a process or whole CPUs into a capture", command_record},
    {"stat", "Count events and work out metrics, by thread, CPU, core or interval", command_stat},
    {"sweep", "Count a command over a parameter's values, and plot the metrics", command_sweep},
    {"report", "Rank the sites, lines, functions, threads or cores of a capture", command_report},
    {"annotate", "Show a function's source and code, or explain an address", command_annotate},
    {"heatmap", "Draw a capture over cores, time or sites", command_heatmap},
    {"gathers", "List the gathers and scatters of a binary or a capture", command_gathers},
    {"diff", "Say which sites changed between two runs", command_diff},
    {"events", "List and search the events", command_events},
    {"calibrate", "Time the misses, and check the counters against known answers",
     command_calibrate},
    {"doctor", "Check that a machine or card can be profiled", command_doctor},
};

static void print_help(FILE *out)
{
    fputs("Usage: micprof COMMAND [OPTION...]\n"
          "Finds the gathers that miss the cache, on a Xeon Phi (KNC) or any x86-64 Linux.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nEach command has its own --help. `micprof --version` gives the version.\n\n"
          "Examples:\n"
          "  micprof record -- ./app\n"
          "  micprof record --on model -- micprof-kernel spmv --repeat 3\n"
          "  micprof report -o report.html\n",
          out);
}

/* No file may take a closed stream's number. Its stand-in refuses writes, and closes at an exec. */
static void hold_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    installation_use_utf8(); /* whatever the user's locale */
    argp_program_version = "micprof " MICPROF_VERSION;
    argp_err_exit_status = ERROR_USAGE;
    if (argc < 2) {
        print_help(stderr);
        return ERROR_USAGE;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        static char help[] = "--help";
        argv[1] = argv[2];
        argv[2] = help;
    }
    const char *name = argv[1];
    if (g_strv_contains((const char *[]){"--help", "-h", "-?", "help", NULL}, name)) {
        print_help(stdout);
        return 0;
    }
    if (g_strv_contains((const char *[]){"--version", "-V", NULL}, name)) {
        puts(argp_program_version);
        return 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            static char title[32]; /* argp puts it in its messages */
            g_snprintf(title, sizeof title, "micprof %s", name);
            argv[1] = title;
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    message("there is no command '%s'; `micprof --help` lists them", name);
    return ERROR_USAGE;
}
