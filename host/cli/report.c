#include "host/views/report.h"

#include <unistd.h>

#include "host/base/error.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/cli/results.h"
#include "host/render/callgrind.h"
#include "host/render/html.h"

enum { SITES_ON_A_SCREEN = 8, OTHER_ROWS_ON_A_SCREEN = 12 };

struct options {
    struct input input;
    struct results results;
    enum view view;
    size_t top;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    static const char *const views[] = {"site", "insn", "line", "function", "thread",
                                        "cpu",  "core", "rank", NULL};
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->input;
        state->child_inputs[1] = &options->results;
        break;
    case OPTION_BY:
        options->view = argument_choice(state, "--by", argument, views);
        break;
    case OPTION_TOP:
        options->top = argument_number(state, "--top", argument, 1, UINT32_MAX);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"by", OPTION_BY, "VIEW", 0,
             "site (the default), insn, line, function, thread, cpu, core or rank"},
            {"top", OPTION_TOP, "N", 0, "Rows of code to show as text; CSV and JSON hold all"},
            {0}},
    .parser = parse_option,
    .args_doc = "[INPUT...]",
    .doc = "Ranks what caused the samples in INPUT (default: " DEFAULT_CAPTURE ", or the captures "
           "of the last MPI job). Several inputs are merged.\v"
           "Examples:\n"
           "  micprof report\n"
           "  micprof report -o report.html\n"
           "  micprof report --format callgrind -o callgrind.out\n"
           "  micprof report --by thread --time 2,3\n"
           "  micprof report --by rank results/*.data\n"
           "  micprof report run.data --by line -o lines.csv",
    .children = (const struct argp_child[]){{&input_argp}, {&results_argp}, {0}}};

static void draw_page(const void *overview, FILE *out)
{
    render_html(overview, out);
}

static bool write_page(struct options *options, GError **error)
{
    if (options->view != VIEW_SITE)
        return error_usage(error, "the HTML report has all its views at once: leave out --by");
    if (!options->results.path && isatty(STDOUT_FILENO))
        return error_usage(error, "HTML is for a browser: add -o report.html");
    if (!input_load(&options->input, error))
        return false;
    AUTO(overview) *overview = overview_build(options->input.profile, options->input.sources);
    return results_write_with(&options->results,
                              overview->events[overview->first_shown].tables[OVERVIEW_SITES],
                              draw_page, overview, error);
}

static void draw_callgrind(const void *itemised, FILE *out)
{
    render_callgrind(itemised, out);
}

static bool write_callgrind(struct options *options, GError **error)
{
    if (options->view != VIEW_SITE && options->view != VIEW_INSN)
        return error_usage(error, "the callgrind format holds instructions, which its readers "
                                  "group themselves: leave out --by");
    if (!input_load(&options->input, error))
        return false;
    AUTO(itemised) *itemised = itemised_build(options->input.profile);
    return results_write_with(&options->results, itemised->table, draw_callgrind, itemised, error);
}

static bool report(struct options *options, GError **error)
{
    enum format format = options->results.format;
    if (options->view == VIEW_SITE && format != FORMAT_TEXT && format != FORMAT_CALLGRIND)
        options->input.query.breakdown = BREAKDOWN_CORE_LOCATION; /* for each site's ceiling */
    if (format == FORMAT_HTML)
        return write_page(options, error);
    if (format == FORMAT_CALLGRIND)
        return write_callgrind(options, error);
    if (!input_load(&options->input, error))
        return false;
    size_t rows = options->top
                      ?: options->view == VIEW_SITE ? SITES_ON_A_SCREEN
                                                    : OTHER_ROWS_ON_A_SCREEN;
    AUTO(table) *table =
        report_build(options->input.profile, options->view, format == FORMAT_TEXT ? rows : SIZE_MAX,
                     options->input.sources);
    return results_write(&options->results, table, error);
}

int command_report(int argc, char **argv)
{
    struct options options = {.input.takes_many = true,
                              .results.own_formats = 1 << FORMAT_HTML | 1 << FORMAT_CALLGRIND};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    g_autoptr(GError) error = NULL;
    report(&options, &error);
    input_clear(&options.input);
    return message_exit_status(error);
}
