#include "host/cli/target_options.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/cli/arguments.h"
#include "host/cli/installation.h"
#include "host/record/model_options.h"

enum {
    OPTION_ON = OPTION_OWN,
    OPTION_RSH,
    OPTION_AGENT,
    OPTION_ENV,
    OPTION_CWD,
    OPTION_COPY,
    OPTION_STACK
};

enum { SMALLEST_STACK = 64 << 10 };

static error_t parse_endpoint(int key, char *argument, struct argp_state *state)
{
    struct endpoint *endpoint = state->input;
    switch (key) {
    case OPTION_ON:
        if (!*argument || *argument == '-')
            argp_error(state,
                       "--on takes local, model or an ssh destination such as mic0, not '%s'",
                       argument);
        endpoint->model = model_is_named(argument) ? argument : NULL;
        endpoint->destination =
            g_ascii_strcasecmp(argument, "local") && !endpoint->model ? argument : NULL;
        break;
    case OPTION_RSH:
        g_clear_pointer(&endpoint->rsh, g_strfreev);
        if (!g_shell_parse_argv(argument, NULL, &endpoint->rsh, NULL))
            argp_error(state, "--rsh takes a command such as 'ssh -p 2222', not '%s'", argument);
        break;
    case OPTION_AGENT:
        endpoint->agent = argument;
        break;
    case ARGP_KEY_END:
        if (endpoint->rsh && !endpoint->destination)
            argp_error(state, "--rsh needs a destination: add --on");
        endpoint->own_files = installation_file(".");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp endpoint_argp = {
    .options =
        (const struct argp_option[]){
            {"on", OPTION_ON, "TARGET", 0,
             "local (the default), an ssh destination such as mic0, or a model of the card: "
             "model[:cores=61,placement=balanced|compact|scatter,prefetch=on|off,skid=1-3]"},
            {"rsh", OPTION_RSH, "'CMD ARGS'", 0, "Use this in place of ssh"},
            {"agent", OPTION_AGENT, "PATH", 0, "Use this agent, which is on the target already"},
            {0}},
    .parser = parse_endpoint};

void endpoint_clear(struct endpoint *endpoint)
{
    g_strfreev(endpoint->rsh);
    g_free(endpoint->own_files);
}

static void append(char ***words, char *word)
{
    guint count = *words ? g_strv_length(*words) : 0;
    *words = g_renew(char *, *words, count + 2);
    (*words)[count] = word;
    (*words)[count + 1] = NULL;
}

static char *parse_variable(const struct argp_state *state, const char *text)
{
    if (!*text || *text == '=')
        argp_error(state, "--env takes NAME or NAME=VALUE, not '%s'", text);
    if (strchr(text, '='))
        return g_strdup(text);
    if (!g_getenv(text))
        argp_error(state, "--env %s: it is not set here. Give its value, as %s=VALUE", text, text);
    return g_strconcat(text, "=", g_getenv(text), NULL);
}

static uint64_t parse_stack(const struct argp_state *state, const char *text)
{
    if (g_ascii_strcasecmp(text, "unlimited") == 0)
        return RLIM_INFINITY;
    uint64_t size = argument_size(state, "--stack", text);
    if (size < SMALLEST_STACK)
        argp_error(state, "--stack %s is too small to run in: give a unit, as in 512M", text);
    return size;
}

static error_t parse_launch(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case OPTION_ENV:
        append(&request->variables, parse_variable(state, argument));
        break;
    case OPTION_CWD:
        request->folder = argument;
        break;
    case OPTION_COPY:
        if (access(argument, R_OK) < 0)
            argp_error(state, "--copy %s: %s", argument, g_strerror(errno));
        append(&request->copies, g_strdup(argument));
        break;
    case OPTION_STACK:
        request->stack_size = parse_stack(state, argument);
        break;
    case ARGP_KEY_END:
        if (!request->command &&
            (request->variables || request->folder || request->copies || request->stack_size))
            argp_error(state, "--env, --cwd, --copy and --stack need a command");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp launch_argp = {
    .options =
        (const struct argp_option[]){
            {"env", OPTION_ENV, "NAME[=VALUE]", 0,
             "Set a variable for the command, or pass one on"},
            {"cwd", OPTION_CWD, "DIR", 0, "Start the command in this folder of the target"},
            {"copy", OPTION_COPY, "FILE", 0,
             "Copy a file or folder to where a remote command starts"},
            {"stack", OPTION_STACK, "SIZE", 0,
             "The command's stack limit, such as 512M or unlimited"},
            {0}},
    .parser = parse_launch};

void launch_options_clear(struct request *request)
{
    g_strfreev(request->variables);
    g_strfreev(request->copies);
}
