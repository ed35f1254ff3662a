#include "host/diff/diff.h"

#include "host/base/error.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/gate.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"

enum { OPTION_VERSUS = OPTION_OWN, OPTION_NOISE, OPTION_BINARY_BEFORE };
enum { ROWS_ON_A_SCREEN = 10 };

struct options {
    struct input input; /* all the paths, and how to read each */
    struct results results;
    struct gate gate;
    const char *binary_before;
    bool has_versus;
    unsigned runs_before;
    double noise;
    size_t top;
};

static unsigned path_count(const struct options *options)
{
    return options->input.paths ? options->input.paths->len : 0;
}

static double parse_noise(const struct argp_state *state, const char *text)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        argp_error(state, "--noise takes a percentage from 0 to 100, not '%s'", text);
    return percent / 100;
}

static void settle_sides(const struct argp_state *state, struct options *options)
{
    unsigned count = path_count(options);
    if (!options->has_versus && count != SIDE_COUNT)
        argp_error(state, "give two inputs, or repeated runs as A1 A2... --vs B1 B2...");
    if (!options->has_versus)
        options->runs_before = 1;
    else if (!options->runs_before || options->runs_before == count)
        argp_error(state, "--vs needs inputs on both sides");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->input;
        state->child_inputs[1] = &options->results;
        state->child_inputs[2] = &options->gate;
        break;
    case OPTION_VERSUS:
        if (options->has_versus)
            argp_error(state, "there are only two sides, so --vs stands once");
        options->has_versus = true;
        options->runs_before = path_count(options);
        break;
    case OPTION_NOISE:
        options->noise = parse_noise(state, argument);
        break;
    case OPTION_BINARY_BEFORE:
        options->binary_before = argument;
        break;
    case OPTION_TOP:
        options->top = argument_number(state, "--top", argument, 1, UINT32_MAX);
        break;
    case ARGP_KEY_END:
        settle_sides(state, options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"vs", OPTION_VERSUS, NULL, 0, "Stands between repeated runs before and after"},
            {"noise", OPTION_NOISE, "PERCENT", 0,
             "The standard deviation of equal runs' totals, if you know it"},
            {"binary-before", OPTION_BINARY_BEFORE, "FILE", 0, "As --binary, for BEFORE alone"},
            {"top", OPTION_TOP, "N", 0, "Rows to show as text; CSV and JSON hold all"},
            {0}},
    .parser = parse_option,
    .args_doc = "BEFORE AFTER\nBEFORE... --vs AFTER...",
    .doc = "Matches the sites of two runs by function and source position, also across a rebuild, "
           "and says which changed by more than the noise.\v"
           "Examples:\n"
           "  micprof diff micprof.data.old micprof.data\n"
           "  micprof diff old-?.data --vs new-?.data\n"
           "  micprof diff main.data pr.data --fail-if 'worse && impact > 5%'",
    .children = (const struct argp_child[]){{&input_argp}, {&results_argp}, {&gate_argp}, {0}}};

/* With no -e, the event is the first input's first, wherever the others have it. */
static bool load_run(const struct options *options, unsigned index, struct input *runs,
                     GError **error)
{
    struct input *run = &runs[index];
    *run = (struct input){.path = options->input.paths->pdata[index],
                          .binary = options->input.binary,
                          .query = options->input.query};
    if (index < options->runs_before && options->binary_before)
        run->binary = options->binary_before;
    run->query.tids = options->input.tids;
    run->query.cpus = options->input.cpus;
    struct input_files files = {&run->path, 1, run->binary, run->query.event};
    if (!(run->capture = input_files_open(files, error)))
        return false;
    run->capture->path = run->path;
    const char *first = index ? runs[0].profile->event->name : NULL;
    if (first && !run->query.event && run_find_event(run->capture->run, first) >= 0)
        run->query.event = first;
    if (!(run->profile = profile_load(run->capture, &run->query, error)))
        g_prefix_error(error, "%s: ", run->path);
    return run->profile;
}

static bool diff(const struct options *options, struct input *runs, GError **error)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new();
    g_autoptr(GPtrArray) after = g_ptr_array_new();
    for (unsigned i = 0; i < path_count(options); i++) {
        if (!load_run(options, i, runs, error))
            return false;
        GPtrArray *side = i < options->runs_before ? before : after;
        for (guint k = 0; k < side->len; k++) {
            const struct capture *other = ((const struct profile *)side->pdata[k])->capture;
            if (other->bytes && runs[i].capture->bytes && other->kind != CAPTURE_TABLE &&
                g_bytes_equal(other->bytes, runs[i].capture->bytes))
                return error_usage(error, "%s and %s are one run, which would hide the noise",
                                   other->path, runs[i].path);
        }
        g_ptr_array_add(side, runs[i].profile);
    }
    const GPtrArray *const profiles[] = {before, after};
    static const char *const verdicts[] = {"better", "worse", "noise", NULL};
    if (!diff_check(profiles, error) ||
        !gate_check_words(&options->gate, "verdict", verdicts, error))
        return false;
    AUTO(comparison) *comparison = comparison_make(profiles, options->noise);
    AUTO(table) *whole = diff_build(profiles, comparison, SIZE_MAX);
    AUTO(table) *top = options->results.format == FORMAT_TEXT
                           ? diff_build(profiles, comparison, options->top ?: ROWS_ON_A_SCREEN)
                           : NULL;
    return gate_write(&options->gate, &options->results, top ?: whole, whole, error);
}

int command_diff(int argc, char **argv)
{
    struct options options = {.input.takes_many = true, .noise = -1};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    g_autoptr(GError) error = NULL;
    g_autofree struct input *runs = g_new0(struct input, path_count(&options));
    diff(&options, runs, &error);
    for (unsigned i = 0; i < path_count(&options); i++)
        input_clear(&runs[i]);
    input_clear(&options.input);
    gate_clear(&options.gate);
    return message_exit_status(error);
}
