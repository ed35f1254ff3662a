#include "host/cli/examination.h"

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct examination *options = state->input;
    if (key == ARGP_KEY_ARG)
        argp_error(state, "name the target with --on %s", argument);
    if (key == ARGP_KEY_END && options->endpoint.model && options->model_refusal)
        argp_error(state, "%s", options->model_refusal);
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &options->results;
    state->child_inputs[1] = &options->endpoint;
    return 0;
}

void examination_parse(int argc, char **argv, const char *help, struct examination *options)
{
    const struct argp argp = {
        .parser = parse_option,
        .doc = help,
        .children = (const struct argp_child[]){{&results_argp}, {&endpoint_argp}, {0}}};
    argp_parse(&argp, argc, argv, 0, NULL, options);
}
