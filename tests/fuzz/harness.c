#include "tests/fuzz/harness.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "host/base/error.h"
#include "host/cli/commands.h"

/* The linker puts these in place of the functions of the same name. */
GBytes *__wrap_file_map(const char *path, GError **error);
int __wrap_madvise(void *start, size_t size, int advice);
GRand *__wrap_g_rand_new(void);
void *__wrap_g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout_us);

int LLVMFuzzerInitialize(const int *argc, char ***argv);

static GHashTable *programs;
static GBytes *input_file, *earlier_file;

/* GLib ends a fatal message with SIGTRAP, after which libFuzzer would not save the input. */
static void abort_instead(G_GNUC_UNUSED int signal)
{
    abort();
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED const int *argc, G_GNUC_UNUSED char ***argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_setenv("MICPROF_THREADS", "1", true); /* so that an input takes one course */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    signal(SIGTRAP, abort_instead);
    programs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GDir) folder = g_dir_open("programs", 0, NULL);
    g_assert(folder);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename("programs", name, NULL);
        char *content;
        size_t size;
        if (g_file_get_contents(path, &content, &size, NULL))
            g_hash_table_insert(programs, g_strdup(name), g_bytes_new_take(content, size));
    }
    return 0;
}

GBytes *harness_program(const char *name)
{
    return g_hash_table_lookup(programs, name);
}

/* On the heap, a read past the end is caught. And an input can name no file of this machine. */
GBytes *__wrap_file_map(const char *path, GError **error)
{
    GBytes *file = strcmp(path, "input") == 0     ? input_file
                   : strcmp(path, "earlier") == 0 ? earlier_file
                                                  : harness_program(path + (*path == '/'));
    if (!file)
        error_fail(error, "%s: no such file", path);
    return file ? g_bytes_ref(file) : NULL;
}

/* Giving back the pages of a file would wipe the heap. */
int __wrap_madvise(G_GNUC_UNUSED void *start, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED int advice)
{
    return 0;
}

/* With these two, an input takes the same course each time. */
GRand *__wrap_g_rand_new(void)
{
    return g_rand_new_with_seed(1);
}

void *__wrap_g_async_queue_timeout_pop(GAsyncQueue *queue, G_GNUC_UNUSED guint64 timeout_us)
{
    return g_async_queue_pop(queue);
}

void harness_run(const char *line, GBytes *input)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {{"record", command_record},   {"stat", command_stat},
                    {"report", command_report},   {"annotate", command_annotate},
                    {"heatmap", command_heatmap}, {"gathers", command_gathers},
                    {"diff", command_diff}};
    g_autofree char *trimmed = g_strstrip(g_strdup(line));
    g_auto(GStrv) words = g_strsplit(trimmed, " ", -1);
    int count = (int)g_strv_length(words);
    g_autofree char **arguments = g_memdup2(words, (count + 1) * sizeof *words);
    input_file = input;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(words[0], commands[i].name) == 0) {
            commands[i].run(count, arguments);
            return;
        }
    }
    g_assert_not_reached();
}

void harness_read(uint8_t choice, GBytes *input, GBytes *earlier, const char *options)
{
    /* seeds.sh makes a seed for each. */
    static const char *const lines[] = {
        "report input",
        "report input --format html --skid 1",
        "annotate -i input --skid reader",
        "gathers input --format json --skid 2",
        "report input --by insn --format csv --skid 1-3",
        "report input --by line --time 0.001,0.3 --skid 0",
        "report input --by function --tid 100-101 -C 1 --skid 0",
        "report input --by thread",
        "report input --by core --format json",
        "annotate input 0x401022",
        "heatmap input",
        "heatmap input --by time --format svg",
        "heatmap input --by site --skid 1",
        "report earlier input --by rank",
        "report earlier input --format html --skid 1",
        "diff earlier input --skid 1",
        "report input --format callgrind --skid 1",
    };
    earlier_file = earlier ?: input;
    g_autofree char *line = g_strconcat(lines[choice % G_N_ELEMENTS(lines)], " ", options, NULL);
    harness_run(line, input);
}
