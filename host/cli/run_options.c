#include "host/cli/run_options.h"

#include "host/cli/arguments.h"
#include "host/cli/messages.h"
#include "host/cli/target_options.h"

enum { OPTION_OFFLOAD = OPTION_OWN };

static void settle_scope(const struct argp_state *state, struct run_options *options)
{
    struct request *request = &options->request;
    if (request->pid && options->wants_all_cpus)
        argp_error(state, "-p and -a exclude each other");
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
    else if (!request->command && !options->runs_nothing)
        argp_error(state, "there is nothing to %s: give a command, -p PID or -a",
                   g_str_has_suffix(state->name, "record") ? "record" : "count");
    request->cpus = options->cpus;
}

static const char *append_to_list(char **list, const char *items)
{
    g_autofree char *earlier = *list;
    return *list = earlier ? g_strconcat(earlier, ",", items, NULL) : g_strdup(items);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct run_options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case 'e':
        request->events = append_to_list(&options->events, argument);
        break;
    case OPTION_GROUP:
        request->group = append_to_list(&options->groups, argument);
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

const struct argp run_argp = {
    .options =
        (const struct argp_option[]){
            {"event", 'e', "EVENT,...", 0, "The events; `micprof events` lists them"},
            {"group", OPTION_GROUP, "NAME", 0,
             "A named group of events; stat and sweep take several"},
            {"pid", 'p', "PID", 0, "Watch a running process, with all its threads"},
            {"all-cpus", 'a', NULL, 0, "Watch whatever runs on any CPU"},
            {"cpu", 'C', "LIST", 0, "Watch whatever runs on these CPUs, such as 0,4-7"},
            {"offload", OPTION_OFFLOAD, NULL, 0,
             "Run the command here, and watch what it offloads to the card"},
            {0}},
    .parser = parse_option,
    .children = (const struct argp_child[]){{&endpoint_argp}, {&launch_argp}, {0}}};

void run_options_clear(struct run_options *options)
{
    id_set_free(options->cpus);
    g_free(options->events);
    g_free(options->groups);
    endpoint_clear(&options->endpoint);
    launch_options_clear(&options->request);
}

void run_tell_signal(const struct progress *progress)
{
    if (progress->signal)
        message("the command was ended by signal %d (%s)", progress->signal,
                g_strsignal(progress->signal));
}

int run_exit_status(const struct progress *progress, const GError *error)
{
    int own_status = message_exit_status(error);

    /* A shell leaves a loop on Ctrl-C only if its child dies of it. */
    if (progress->signal == SIGINT) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    return progress->exit_status ?: own_status;
}
