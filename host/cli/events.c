#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/messages.h"
#include "host/cli/results.h"
#include "host/cli/target_options.h"
#include "host/events/event_list.h"
#include "host/record/failure.h"

struct options {
    struct results results;
    struct endpoint endpoint;
    bool is_for_knc;
    GStrvBuilder *names;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &options->results;
        state->child_inputs[1] = &options->endpoint;
    } else if (key == OPTION_PMU) {
        argument_choice(state, "--pmu", argument, (const char *[]){"knc", NULL});
        options->is_for_knc = true;
    } else if (key == ARGP_KEY_ARG) {
        g_auto(GStrv) names = g_strsplit(argument, ",", -1);
        for (char **name = names; *name; name++)
            if (*g_strstrip(*name))
                g_strv_builder_add(options->names, *name);
    } else if (key == ARGP_KEY_END && options->is_for_knc &&
               (options->endpoint.destination || options->endpoint.model)) {
        argp_error(state, "--on and --pmu exclude each other");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"pmu", OPTION_PMU, "knc", 0, "A Knights Corner card's events, on any machine"}, {0}},
    .parser = parse_option,
    .args_doc = "[NAME...]",
    .doc =
        "Lists the events that -e takes, or those that match NAME. Given whole names, it says what "
        "each counts and leaves out, side by side.\v"
        "Examples:\n"
        "  micprof events\n"
        "  micprof events --pmu knc fill\n"
        "  micprof events --pmu knc DATA_READ_MISS L2_DATA_READ_MISS_MEM_FILL",
    .children = (const struct argp_child[]){{&results_argp}, {&endpoint_argp}, {0}}};

static struct table *list_target_events(const struct endpoint *endpoint, char *const *names,
                                        GError **error)
{
    if (endpoint->model)
        return event_list_of_model(names, error);
    AUTO(signals) *signals = signals_hold();
    AUTO(target) *target = target_open(endpoint, signals, error);
    if (!target)
        return NULL;
    g_autoptr(GError) denial = NULL;
    if (target->denial)
        failure_of_open(target, &(struct request){0}, NULL, target->denial, &denial);
    struct table *table =
        event_list_build(&target->processor, denial ? denial->message : NULL, names, error);
    if (!table && names[0] && (table = event_list_build(processor_knc(), NULL, names, NULL))) {
        g_clear_error(error);
        table_remark(table, REMARK_HEADING, "No event of this machine matches; a card has:");
    }
    return table;
}

int command_events(int argc, char **argv)
{
    g_autoptr(GStrvBuilder) given = g_strv_builder_new();
    struct options options = {.names = given};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    g_auto(GStrv) names = g_strv_builder_end(given);
    g_autoptr(GError) error = NULL;
    AUTO(table) *table = options.is_for_knc ? event_list_build(processor_knc(), NULL, names, &error)
                                            : list_target_events(&options.endpoint, names, &error);
    if (table)
        results_write(&options.results, table, &error);
    endpoint_clear(&options.endpoint);
    return message_exit_status(error);
}
