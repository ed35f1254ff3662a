#include "host/stat/sweep.h"

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/count_options.h"
#include "host/cli/messages.h"
#include "host/stat/sweep_plot.h"
#include "host/stat/sweep_table.h"

enum { OPTION_PARAM = OPTION_OWN, OPTION_PLOT };
enum { REPEAT_LIMIT = 1000 };

struct options {
    struct count_options count;
    GPtrArray *parameters;
    unsigned repeats;
    struct results plot;
};

/* A size also has the column NAME_bytes. */
static bool takes_name(const struct parameter *parameter, const char *name)
{
    g_autofree char *in_bytes = g_strconcat(parameter->name, "_bytes", NULL);
    return !g_ascii_strcasecmp(parameter->name, name) ||
           (parameter->is_size && !g_ascii_strcasecmp(in_bytes, name));
}

static void add_parameter(const struct argp_state *state, GPtrArray *parameters, const char *text)
{
    g_autoptr(GError) error = NULL;
    struct parameter *parameter = parameter_parse(text, &error);
    if (!parameter) {
        argp_error(state, "%s", error->message);
        return;
    }
    bool is_taken = sweep_table_has_key(parameter->name);
    for (guint i = 0; i < parameters->len; i++) {
        const struct parameter *other = parameters->pdata[i];
        is_taken |= takes_name(other, parameter->name) || takes_name(parameter, other->name);
    }
    g_ptr_array_add(parameters, parameter);
    if (is_taken)
        argp_error(state,
                   "--param %s: that name is taken, by a parameter or a column of the result",
                   parameter->name);
    if (parameters->len > SWEEP_PARAMETER_LIMIT)
        argp_error(state, "--param may be given up to %d times", SWEEP_PARAMETER_LIMIT);
}

static bool are_one_path(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    g_autofree char *whole_a = g_canonicalize_filename(a, NULL);
    g_autofree char *whole_b = g_canonicalize_filename(b, NULL);
    return g_str_equal(whole_a, whole_b);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case OPTION_PARAM:
        add_parameter(state, options->parameters, argument);
        break;
    case OPTION_PLOT:
        if (g_regex_match_simple("\\.(png|pdf|jpe?g|eps|gif)$", argument, G_REGEX_CASELESS, 0))
            argp_error(state, "--plot draws only SVG, so '%s' would mislead", argument);
        options->plot.path = argument;
        break;
    case 'r':
        options->repeats = argument_number(state, "--repeat", argument, 1, REPEAT_LIMIT);
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->count;
        break;
    case ARGP_KEY_END:
        if (!options->parameters->len || !options->count.run.request.command)
            argp_error(state, "give --param NAME=V1,V2,... and a command with {NAME} in it");
        if (are_one_path(options->plot.path, options->count.results.path))
            argp_error(state, "--plot and -o name the same file");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"param", OPTION_PARAM, "NAME=V1,V2,...", 0,
             "The values for {NAME}. 4K..1M doubles, 1..100x1.5 multiplies and 4..60+4 adds"},
            {"repeat", 'r', "N", 0, "Run each point N times, for the median and the spread"},
            {"plot", OPTION_PLOT, "FILE.svg", 0, "Plot the metrics against the parameter"},
            {0}},
    .parser = parse_option,
    .args_doc = "[--] COMMAND...",
    .doc = "Counts a command once for each value of a parameter, or each combination of several. "
           "{NAME} may stand in the command, --env, --cwd and --on model, and NAME in a formula.\v"
           "Examples:\n"
           "  micprof sweep --on model --param size=4K..16M --metric l1_miss_ratio \\\n"
           "      --plot l1.svg -- micprof-kernel gather --footprint {size} --repeat 1\n"
           "  micprof sweep --on mic0 --param n=61..244+61 --env 'OMP_NUM_THREADS={n}' \\\n"
           "      -r 5 --metric bandwidth --runs -- ./app.mic",
    .children = (const struct argp_child[]){{&count_argp}, {0}}};

static void on_point(const struct point *point, unsigned index, unsigned count)
{
    message("point %u of %u: %s", index + 1, count, point->label);
}

static void draw(const void *plot, FILE *out)
{
    render_plot_svg(plot, out);
}

/* A plot is worth having even if the table could not be written. */
static bool write_all(const struct options *options, const struct sweep *sweep, GError **error)
{
    const struct results *results = &options->count.results;
    AUTO(table) *table =
        results->format == FORMAT_TEXT ? sweep_table_of_points(sweep) : sweep_table_of_data(sweep);
    bool is_written = results_write(results, table, error);
    AUTO(plot) *plot = options->plot.path ? sweep_plot(sweep) : NULL;
    return (!plot ||
            results_write_with(&options->plot, table, draw, plot, is_written ? error : NULL)) &&
           is_written;
}

static void sweep(struct options *options, int *stop_signal, GError **error)
{
    struct sweep_job job = {count_options_job(&options->count), options->parameters,
                            options->repeats, on_point};
    if (!count_options_prepare(&options->count, error) || !results_check(&options->plot, error))
        return;
    AUTO(sweep) *result = sweep_run(&job, stop_signal, error);
    if (!result || !write_all(options, result, *error ? NULL : error) || *error)
        return;
    unsigned failures = sweep_failures(result);
    if (failures)
        error_fail(error, "%u point%s failed", failures, text_plural(failures));
}

int command_sweep(int argc, char **argv)
{
    g_autoptr(GPtrArray) parameters =
        g_ptr_array_new_with_free_func((GDestroyNotify)parameter_free);
    struct options options = {
        .parameters = parameters, .repeats = 1, .count.run.runs_nothing = true};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    g_autoptr(GError) error = NULL;
    int signal = 0;
    sweep(&options, &signal, &error);
    count_options_clear(&options.count);
    return run_exit_status(
        &(struct progress){.exit_status = signal ? 128 + signal : 0, .signal = signal}, error);
}
