#include "host/record/record.h"

#include <unistd.h>

#include "host/base/error.h"
#include "host/base/rounding.h"
#include "host/base/text.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/input.h"
#include "host/cli/live.h"
#include "host/cli/messages.h"
#include "host/cli/run_options.h"
#include "host/import/import.h"
#include "host/render/render.h"
#include "host/views/report.h"
#include "host/warnings/caveats.h"

enum { OPTION_INDICES = OPTION_OWN, OPTION_LIVE };

enum { SUMMARY_SITES = 5, RING_PAGES_LIMIT = 1 << 18, STATUS_INTERVAL_US = 500000 };

struct options {
    struct run_options run;
    bool is_quiet, is_live;
    const char *output; /* NULL for the default */
    struct rank rank;

    /* While it records */
    int capture_fd;
    struct footer *footer;  /* or NULL */
    struct live *live;      /* or NULL */
    int64_t next_status_us; /* by the clock here, since the model keeps a time of its own */
};

static void check_options(const struct argp_state *state, struct options *options)
{
    struct request *request = &options->run.request;
    if (request->period && request->frequency)
        argp_error(state, "-c and -F exclude each other");
    if (request->reads_indices && request->scope == WIRE_SCOPE_CPUS)
        argp_error(state, "--indices follows a command or -p PID, so it excludes -a and -C");
    if (g_strcmp0(options->output, "-") == 0)
        argp_error(state, "-o needs a file: standard output belongs to the command");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->run.request;
    switch (key) {
    case 'c':
        request->period = argument_number(state, "-c", argument, 1, INT64_MAX);
        break;
    case 'F':
        request->frequency = argument_number(state, "-F", argument, 1, 1000000);
        break;
    case 'm':
        request->ring_pages =
            rounding_up_to_power(argument_number(state, "-m", argument, 1, RING_PAGES_LIMIT));
        break;
    case OPTION_INDICES:
        request->reads_indices = true;
        break;
    case OPTION_LIVE:
        options->is_live = true;
        break;
    case 'o':
        options->output = argument;
        break;
    case 'q':
        options->is_quiet = true;
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->run;
        break;
    case ARGP_KEY_END:
        check_options(state, options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"count", 'c', "PERIOD", 0, "One sample in PERIOD events; for a timer, ns"},
            {"freq", 'F', "HZ", 0, "About HZ samples a second for each thread"},
            {"mmap-pages", 'm', "PAGES", 0, "Pages in each CPU's ring (default: by the rate)"},
            {"indices", OPTION_INDICES, NULL, 0,
             "Read the hot gathers' index vectors, for `micprof gathers` (x86-64)"},
            {"live", OPTION_LIVE, NULL, 0,
             "Redraw the cores' heatmap and the top sites under the command's output"},
            {"output", 'o', "FILE", 0,
             "The capture (default: " DEFAULT_CAPTURE
             "); %r is the MPI rank and %h the host. Each rank gets a file of its own"},
            {"quiet", 'q', NULL, 0, "Print only errors and notices"},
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
           "  micprof record --on mic0 --live -- ./app.mic\n"
           "  micprof record --on mic0 --offload -- ./host_app",
    .children = (const struct argp_child[]){{&run_argp}, {0}}};

static void tell_beginning(const struct run *run, const struct options *options)
{
    if (options->rank.number > 0) /* the report has their notices */
        return;
    for (guint i = 0; options->is_quiet && i < run->notices->len; i++)
        message("%s", (const char *)run->notices->pdata[i]);
    if (!options->is_quiet)
        message("sampling %s%s%s%s", run->events[0].name,
                run->events[0].source == SOURCE_TIMER ? " (time)" : "",
                run->event_count > 1 && run->events[1].sampled ? " and more" : "",
                options->run.request.command ? "" : "; Ctrl-C stops");
}

static void start_footer(struct options *options)
{
    const char *obstacle = rank_has_company(options->rank) ? "a job's ranks share one terminal"
                           : !footer_is_possible()
                               ? "standard error is no terminal that can be redrawn"
                               : NULL;
    if (obstacle && options->is_live && options->rank.number <= 0)
        message("no live view: %s; `micprof report` reads a capture while it grows", obstacle);
    if (obstacle || (options->is_quiet && !options->is_live))
        return;
    options->footer = footer_new();
    options->next_status_us = g_get_monotonic_time() + STATUS_INTERVAL_US;
    if (options->is_live)
        options->live = live_new(options->capture_fd, options->footer);
}

static void on_started(const struct run *run, void *context)
{
    tell_beginning(run, context);
    start_footer(context);
}

static void on_advanced(const struct progress *progress, void *context)
{
    struct options *options = context;

    /* The end brings the scale of shared counters, which the sums so far lack. */
    if (options->live && !progress->has_ended)
        live_advance(options->live, progress->bytes);
    if (!options->footer || g_get_monotonic_time() < options->next_status_us)
        return;
    options->next_status_us = g_get_monotonic_time() + STATUS_INTERVAL_US;
    g_autofree char *size = g_format_size(progress->bytes);
    g_autofree char *text = g_strdup_printf(
        "micprof: %s%s, %s samples, %s lost, %s%s",
        text_duration((double)progress->elapsed_ns).chars,
        options->run.endpoint.model ? " on the model" : "", text_count(progress->samples).chars,
        text_count(progress->lost).chars, size, progress->write_error ? "; CANNOT WRITE" : "");
    footer_set_status(options->footer, text);
}

static void tell_ending(const struct output *output, const struct progress *progress)
{
    g_autofree char *size = g_format_size(progress->bytes);
    run_tell_signal(progress);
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
    options->run.request.rank = &options->rank;
    g_autofree char *path =
        rank_path(options->rank, options->run.endpoint.destination ?: g_get_host_name(),
                  options->output ?: DEFAULT_CAPTURE, !options->output);
    if (options->is_live && g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        error_usage(error, "--live reads the capture back, so -o needs a regular file, not %s",
                    path);
        return;
    }
    AUTO(output) *output = output_create(path, error);
    if (!output)
        return;
    options->capture_fd = output->fd;
    struct record_observer observer = {on_started, on_advanced, message_note, options};
    bool recorded = record_run(&options->run.endpoint, &options->run.request, output, &observer,
                               progress, error);
    live_free(options->live);
    footer_free(options->footer);

    if (recorded && (progress->exit_status == 0 || progress->exit_status == 128 + SIGINT))
        output_settle(output);
    if (recorded)
        conclude(options, output, progress, error);
    else if (output->earlier)
        message("the earlier capture is %s", output->earlier);
}

int command_record(int argc, char **argv)
{
    struct options options = {0};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    g_autoptr(GError) error = NULL;
    struct progress progress = {0};
    record(&options, &progress, &error);
    run_options_clear(&options.run);
    return run_exit_status(&progress, error);
}
