#include "host/record/record.h"

#include <unistd.h>

#include "host/analysis/caveats.h"
#include "host/analysis/report.h"
#include "host/base/text.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/cli/status_line.h"
#include "host/cli/target_options.h"
#include "host/import/import.h"
#include "host/render/render.h"

enum { OPTION_OFFLOAD = OPTION_OWN, OPTION_INDICES };

enum { SUMMARY_SITES = 5, RING_PAGES_LIMIT = 1 << 18, STATUS_INTERVAL_NS = 500000000 };

struct options {
    struct endpoint endpoint;
    struct request request;
    struct id_set *cpus;
    bool wants_all_cpus, wants_offload, is_quiet;
    const char *output; /* NULL for the default */
    struct rank rank;
    GString *events;
    uint64_t next_status_ns;
};

static void settle_scope(const struct argp_state *state, struct options *options)
{
    struct request *request = &options->request;
    if (request->pid && options->wants_all_cpus)
        argp_error(state, "-p and -a exclude each other");
    if (request->period && request->frequency)
        argp_error(state, "-c and -F exclude each other");
    if (options->wants_offload && (request->pid || options->wants_all_cpus || options->cpus))
        argp_error(state, "--offload excludes -p, -a and -C");
    if (options->wants_offload && (!request->command || request->copies))
        argp_error(state, "--offload needs a command, which runs on this machine with no --copy");
    if (options->wants_offload)
        request->scope = WIRE_SCOPE_OFFLOAD;
    else if (request->pid)
        request->scope = WIRE_SCOPE_PROCESS;
    else if (options->wants_all_cpus || options->cpus)
        request->scope = WIRE_SCOPE_CPUS;
    else if (!request->command)
        argp_error(state, "there is nothing to record: give a command, -p PID or -a");
    if (request->reads_indices && request->scope == WIRE_SCOPE_CPUS)
        argp_error(state, "--indices follows a command or -p PID, so it excludes -a and -C");
    if (g_strcmp0(options->output, "-") == 0)
        argp_error(state, "-o needs a file: standard output belongs to the command");
    request->cpus = options->cpus;
    request->events = options->events->len ? options->events->str + 1 : NULL;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case 'e':
        g_string_append_printf(options->events, ",%s", argument);
        break;
    case OPTION_GROUP:
        request->group = argument;
        break;
    case 'c':
        request->period = argument_number(state, "-c", argument, 1, INT64_MAX);
        break;
    case 'F':
        request->frequency = argument_number(state, "-F", argument, 1, 1000000);
        break;
    case 'm':
        request->ring_pages =
            1U << g_bit_storage(argument_number(state, "-m", argument, 1, RING_PAGES_LIMIT) * 2 -
                                1) >>
            1;
        break;
    case 'p':
        request->pid = (int32_t)argument_number(state, "-p", argument, 1, INT32_MAX);
        break;
    case 'a':
        options->wants_all_cpus = true;
        break;
    case 'C':
        argument_id_set(state, "-C", argument, &options->cpus);
        break;
    case OPTION_INDICES:
        request->reads_indices = true;
        break;
    case 'o':
        options->output = argument;
        break;
    case 'q':
        options->is_quiet = true;
        break;
    case OPTION_OFFLOAD:
        options->wants_offload = true;
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->endpoint;
        state->child_inputs[1] = request;
        break;
    case ARGP_KEY_ARGS:
        request->command = state->argv + state->next;
        break;
    case ARGP_KEY_END:
        settle_scope(state, options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"event", 'e', "EVENT,...", 0, "Events to sample; `micprof events` lists them"},
            {"group", OPTION_GROUP, "NAME", 0, "A named group of a card's events"},
            {"count", 'c', "PERIOD", 0, "One sample in PERIOD events; for a timer, ns"},
            {"freq", 'F', "HZ", 0, "About HZ samples a second for each thread"},
            {"pid", 'p', "PID", 0, "Sample a running process, with all its threads"},
            {"all-cpus", 'a', NULL, 0, "Sample whatever runs on any CPU"},
            {"cpu", 'C', "LIST", 0, "Sample whatever runs on these CPUs, such as 0,4-7"},
            {"mmap-pages", 'm', "PAGES", 0, "Pages in each CPU's ring (default: by the rate)"},
            {"indices", OPTION_INDICES, NULL, 0,
             "Read the hot gathers' index vectors, for `micprof gathers` (x86-64)"},
            {"output", 'o', "FILE", 0,
             "The capture (default: " DEFAULT_CAPTURE
             "); %r is the MPI rank and %h the host. Each rank gets a file of its own"},
            {"quiet", 'q', NULL, 0, "Print only errors and notices"},
            {"offload", OPTION_OFFLOAD, NULL, 0,
             "Run the command here, and sample what it offloads to the card"},
            {0}},
    .parser = parse_option,
    .args_doc = "[--] [COMMAND...]",
    .doc = "Samples a command with its threads and children, and prints its top sites. With -p, -a "
           "or -C it samples for as long as the command runs or, with none, until Ctrl-C.\v"
           "Examples:\n"
           "  micprof record -- ./app input.dat\n"
           "  micprof record -e page-faults -c 1 -o faults.data -- ./app\n"
           "  micprof record -p 4100 -- sleep 10\n"
           "  mpirun -n 8 micprof record -- ./app\n"
           "  micprof record --on model -- ./app\n"
           "  micprof record --on mic0 -- ./app.mic\n"
           "  micprof record --on mic0 --offload -- ./host_app",
    .children = (const struct argp_child[]){{&endpoint_argp}, {&launch_argp}, {0}}};

static void on_started(const struct run *run, void *context)
{
    const struct options *options = context;
    if (options->rank.number > 0) /* the report has their notices */
        return;
    for (guint i = 0; options->is_quiet && i < run->notices->len; i++)
        message("%s", (const char *)run->notices->pdata[i]);
    if (!options->is_quiet)
        message("sampling %s%s%s%s", run->events[0].name,
                run->events[0].source == SOURCE_TIMER ? " (time)" : "",
                run->event_count > 1 && run->events[1].sampled ? " and more" : "",
                options->request.command ? "" : "; Ctrl-C stops");
}

static void on_advanced(const struct progress *progress, void *context)
{
    struct options *options = context;
    if (options->is_quiet || rank_has_company(options->rank) ||
        progress->elapsed_ns < options->next_status_ns)
        return;
    options->next_status_ns = progress->elapsed_ns + STATUS_INTERVAL_NS;
    g_autofree char *size = g_format_size(progress->bytes);
    g_autofree char *text = g_strdup_printf(
        "micprof: %s, %s samples, %s lost, %s%s", text_duration((double)progress->elapsed_ns).chars,
        text_count(progress->samples).chars, text_count(progress->lost).chars, size,
        progress->write_error ? "; CANNOT WRITE" : "");
    status_line_show(text);
}

static void on_noted(const char *text, G_GNUC_UNUSED void *context)
{
    message("%s", text);
}

static void tell_ending(const struct output *output, const struct progress *progress)
{
    g_autofree char *size = g_format_size(progress->bytes);
    if (progress->signal)
        message("the command was ended by signal %d (%s)", progress->signal,
                g_strsignal(progress->signal));
    if (progress->indices.sites)
        message("read %s index vectors at %u site%s; `micprof gathers` shows their patterns",
                text_count(progress->indices.vectors).chars, progress->indices.sites,
                text_plural(progress->indices.sites));
    message("wrote %s (%s)%s%s", output->path, size, output->earlier ? "; the earlier one is " : "",
            output->earlier ?: "");
}

/* A summary would have said it. */
static void warn_of_zeros(const char *path)
{
    AUTO(capture) *capture = import_open(path, NULL, NULL, NULL);
    AUTO(table) *table = table_new();
    if (capture)
        caveats_warn_of_zeros(capture, table);
    for (guint i = 0; i < table->remarks->len; i++)
        message("%s: %s", path, g_array_index(table->remarks, struct remark, i).text);
}

static bool print_summary(const struct output *output, GError **error)
{
    struct input input = {.path = output->path};
    report_prepare(&input.query, VIEW_SITE);
    bool loaded = input_load(&input, error);
    if (loaded) {
        AUTO(table) *table = report_build(input.profile, VIEW_SITE, SUMMARY_SITES, input.sources);
        fputc('\n', stderr);
        render_text(table, stderr);
    }
    input_clear(&input);
    return loaded;
}

/* Of a job's ranks only the first speaks, and it does not wait for the others to sum them up. */
static void conclude(const struct options *options, const struct output *output,
                     const struct progress *progress, GError **error)
{
    bool speaks = !options->is_quiet && options->rank.number <= 0;
    if (speaks)
        tell_ending(output, progress);
    if (!g_file_test(output->path, G_FILE_TEST_IS_REGULAR))
        return;
    if (speaks && !rank_has_company(options->rank)) {
        print_summary(output, error);
        return;
    }
    warn_of_zeros(output->path);
    if (*progress->indices.notice && options->rank.number <= 0)
        message("%s", progress->indices.notice);
    if (!speaks)
        return;
    const char *name =
        options->output && strchr(options->output, '%') ? "FILE..." : options->output;
    message("each rank writes its own capture; after the job, `micprof report%s%s` merges them",
            name ? " " : "", name ?: "");
}

static void record(struct options *options, struct progress *progress, GError **error)
{
    options->rank = rank_find(environ);
    options->request.rank = &options->rank;
    g_autofree char *path =
        rank_path(options->rank, options->endpoint.destination ?: g_get_host_name(),
                  options->output ?: DEFAULT_CAPTURE, !options->output);
    AUTO(output) *output = output_create(path, error);
    if (!output)
        return;
    struct record_observer observer = {on_started, on_advanced, on_noted, options};
    bool recorded =
        record_run(&options->endpoint, &options->request, output, &observer, progress, error);
    status_line_remove();

    if (recorded && (progress->exit_status == 0 || progress->exit_status == 128 + SIGINT))
        output_settle(output);
    if (recorded)
        conclude(options, output, progress, error);
    else if (output->earlier)
        message("the earlier capture is %s", output->earlier);
}

int command_record(int argc, char **argv)
{
    g_autoptr(GString) events = g_string_new(NULL);
    struct options options = {.events = events, .next_status_ns = STATUS_INTERVAL_NS};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    g_autoptr(GError) error = NULL;
    struct progress progress = {0};
    record(&options, &progress, &error);
    id_set_free(options.cpus);
    endpoint_clear(&options.endpoint);
    launch_options_clear(&options.request);
    int own_status = message_exit_status(error);

    /* A shell leaves a loop on Ctrl-C only if its child dies of it. */
    if (progress.signal == SIGINT) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    return progress.exit_status ?: own_status;
}
