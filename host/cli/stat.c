#include "host/stat/stat.h"

#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/count_options.h"
#include "host/cli/messages.h"
#include "host/render/render.h"
#include "host/stat/stat_table.h"

enum { OPTION_LIST = OPTION_OWN };
enum { LONGEST_INTERVAL_MS = 86400000 };

struct options {
    struct count_options count;
    enum grain by;
    uint32_t interval_ms;
    FILE *out; /* once there is something to write */
    GError *write_error;
    unsigned intervals;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    static const char *const breakdowns[] = {"run", "thread", "cpu", "core", NULL};
    struct options *options = state->input;
    switch (key) {
    case OPTION_BY:
        options->by = argument_choice(state, "--by", argument, breakdowns);
        break;
    case 'I':
        options->interval_ms = argument_number(state, "-I", argument, 1, LONGEST_INTERVAL_MS);
        break;
    case OPTION_LIST:
        options->count.run.runs_nothing = true;
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->count;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"by", OPTION_BY, "UNIT", 0, "run (the default), thread, cpu or core"},
            {"interval-print", 'I', "MS", 0, "Give the counts of every MS milliseconds"},
            {"list", OPTION_LIST, NULL, 0, "List the metrics, with their groups and formulas"},
            {0}},
    .parser = parse_option,
    .args_doc = "[--] [COMMAND...]",
    .doc = "Counts events over a command with its threads and children, and works out metrics. "
           "With -p, -a or -C it counts for as long as the command runs or, with none, until "
           "Ctrl-C.\v"
           "Examples:\n"
           "  micprof stat -- ./app input.dat\n"
           "  micprof stat --on mic0 --group misses,bandwidth --runs -- ./app.mic\n"
           "  micprof stat --on mic0 --group cpi --by core -- ./app.mic\n"
           "  micprof stat --metric rate=page-faults/seconds -I 100 -p 4100",
    .children = (const struct argp_child[]){{&count_argp}, {0}}};

static bool is_open(struct options *options)
{
    if (!options->out && !options->write_error)
        options->out = results_open(&options->count.results, &options->write_error);
    return options->out;
}

/* Text and CSV go out as the intervals end, under one line of titles. */
static void on_interval(const struct stat_result *result, void *context)
{
    struct options *options = context;
    bool is_text = options->count.results.format == FORMAT_TEXT;
    AUTO(table) *table = is_text ? stat_table_of_units(result) : stat_table_of_data(result);
    if (!options->intervals && agenda_takes_turns(result->agenda))
        message(
            "the events take %u turns, so each interval is a scaled estimate, and has no figure "
            "where a turn did not come",
            result->agenda->turns);
    table->omits_titles = options->intervals++ && (!is_text || result->by == PER_RUN);
    if (is_open(options))
        (is_text ? render_text : render_csv)(table, options->out);

    /* Also after an error: SIGPIPE is held only while the count runs. */
    if (options->out)
        results_flush(&options->count.results, options->out,
                      options->write_error ? NULL : &options->write_error);

    /* Nobody reads any more, and there is no command to wait for. */
    if (options->write_error && !options->count.run.request.command)
        raise(SIGTERM);
}

static void on_run(unsigned run, unsigned run_count, G_GNUC_UNUSED void *context)
{
    if (run_count > 1)
        message("run %u of %u", run + 1, run_count);
}

static void write_text(const struct stat_result *result, FILE *out)
{
    AUTO(table) *totals = stat_table_of_totals(result);
    if (result->has_intervals)
        fputc('\n', out);
    render_text(totals, out);
    if (result->by == PER_RUN || result->has_intervals)
        return;
    AUTO(table) *units = stat_table_of_units(result);
    fputc('\n', out);
    render_text(units, out);
}

static void write_result(const struct options *options, const struct stat_result *result)
{
    enum format format = options->count.results.format;
    if (format == FORMAT_TEXT) {
        write_text(result, options->out);
        return;
    }
    AUTO(table) *table = stat_table_of_data(result);
    table->omits_titles = options->intervals;
    results_render(&options->count.results, table, options->out);
}

static void count(struct options *options, struct progress *progress, GError **error)
{
    const struct results *results = &options->count.results;
    struct stat_job job = count_options_job(&options->count);
    job.by = options->by;
    job.interval_ms = options->interval_ms;
    job.interval_ended = results->format == FORMAT_JSON ? NULL : on_interval;
    job.run_begins = on_run;
    job.context = options;
    if (!count_options_prepare(&options->count, error))
        return;
    AUTO(stat_result) *result = stat_run(&job, progress, error);
    if (result)
        run_tell_signal(progress);
    if (result && is_open(options)) {
        write_result(options, result);
        results_close(results, options->out, options->write_error ? NULL : &options->write_error);
    }
    if (options->write_error)
        g_propagate_error(*error ? NULL : error, options->write_error);
}

int command_stat(int argc, char **argv)
{
    struct options options = {0};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    g_autoptr(GError) error = NULL;
    struct progress progress = {0};
    if (options.count.run.runs_nothing) {
        AUTO(table) *table = stat_table_of_metrics();
        results_write(&options.count.results, table, &error);
    } else {
        count(&options, &progress, &error);
    }
    count_options_clear(&options.count);
    return run_exit_status(&progress, error);
}
