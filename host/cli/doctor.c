#include "host/doctor/doctor.h"

#include <unistd.h>

#include "host/base/error.h"
#include "host/cli/commands.h"
#include "host/cli/messages.h"
#include "host/cli/results.h"
#include "host/cli/target_options.h"

struct options {
    struct results results;
    struct endpoint endpoint;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    if (key == ARGP_KEY_ARG)
        argp_error(state, "name the target with --on %s", argument);
    if (key == ARGP_KEY_END && options->endpoint.model)
        argp_error(state, "the model has no link, limits or counters to check");
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &options->results;
    state->child_inputs[1] = &options->endpoint;
    return 0;
}

static const struct argp argp = {
    .parser = parse_option,
    .doc = "Checks whether a target can be profiled, and gives the remedy for each fault. It runs "
           "a small workload there, and changes no setting. The exit status is 1 after a fault.\v"
           "Examples:\n"
           "  micprof doctor\n"
           "  micprof doctor --on root@mic0 -o doctor.txt",
    .children = (const struct argp_child[]){{&results_argp}, {&endpoint_argp}, {0}}};

int command_doctor(int argc, char **argv)
{
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    if (options.endpoint.destination && isatty(STDERR_FILENO))
        message("checking %s; a card takes several short recordings", options.endpoint.destination);
    g_autoptr(GError) error = NULL;
    struct checks checks;
    checks_begin(&checks);
    if (doctor_examine(&checks, &options.endpoint, &error)) {
        checks_end(&checks, options.endpoint.destination ?: "local");
        results_write(&options.results, checks.table, &error);
    }
    table_free(checks.table);
    endpoint_clear(&options.endpoint);
    return message_exit_status(error) ?: checks.counts[CHECK_FAULT] ? ERROR_FAILED : 0;
}
