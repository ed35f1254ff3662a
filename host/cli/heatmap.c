#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/cli/results.h"

struct options {
    struct input input;
    struct results results;
    enum heatmap_kind kind;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    static const char *const kinds[] = {"core", "time", "site", NULL};
    struct options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &options->input;
        state->child_inputs[1] = &options->results;
    } else if (key == OPTION_BY) {
        options->kind = argument_choice(state, "--by", argument, kinds);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"by", OPTION_BY, "MAP", 0,
             "core (cores x hardware threads, the default), time (threads x time) or site "
             "(threads x sites)"},
            {0}},
    .parser = parse_option,
    .args_doc = "[INPUT...]",
    .doc = "Draws where the samples in INPUT (default: " DEFAULT_CAPTURE
           ", or the captures of the last MPI job) fell. Several inputs are merged.\v"
           "Examples:\n"
           "  micprof heatmap\n"
           "  micprof heatmap --by time --time 0,0.5\n"
           "  micprof heatmap --by time -o figure.svg\n"
           "  micprof heatmap --by site --format csv",
    .children = (const struct argp_child[]){{&input_argp}, {&results_argp}, {0}}};

int command_heatmap(int argc, char **argv)
{
    struct options options = {.input.takes_many = true, .results.own_formats = 1 << FORMAT_SVG};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    heatmap_prepare(&options.input.query, options.kind);
    g_autoptr(GError) error = NULL;
    if (input_load(&options.input, &error)) {
        AUTO(heatmap) *heatmap = heatmap_build(options.input.profile, options.kind);
        results_write_heatmap(&options.results, heatmap, &error);
    }
    input_clear(&options.input);
    return message_exit_status(error);
}
