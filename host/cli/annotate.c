#include "host/cli/commands.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/cli/results.h"
#include "host/views/annotation.h"

struct options {
    struct input input;
    struct results results;
    const char *subject;
};

/* A lone word is the input if it looks like a file's name. A program beside its capture is often
 * named after its main function, so an executable does not count. */
static bool names_input(const char *word)
{
    bool is_path = strchr(word, '/') && !strstr(word, "operator/");
    return is_path || g_str_has_suffix(word, ".data") ||
           (g_file_test(word, G_FILE_TEST_IS_REGULAR) &&
            !g_file_test(word, G_FILE_TEST_IS_EXECUTABLE));
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &options->input;
        state->child_inputs[1] = &options->results;
        return 0;
    }
    bool is_input = key == ARGP_KEY_ARG && !options->input.path &&
                    (state->next < state->argc || names_input(argument));
    if (key != ARGP_KEY_ARG || is_input)
        return ARGP_ERR_UNKNOWN;
    if (options->subject)
        argp_error(state, "one function or address at a time");
    options->subject = argument;
    return 0;
}

static const struct argp argp = {
    .parser = parse_option,
    .args_doc = "[INPUT] [FUNCTION | ADDRESS]",
    .doc = "Shows a function's source and instructions with their costs (default: the dearest "
           "function), or explains the samples at an address.\v"
           "Examples:\n"
           "  micprof annotate spmv\n"
           "  micprof annotate run.data 0x401a2c\n"
           "  micprof annotate vtune.csv 0x401a2c --binary app.mic",
    .children = (const struct argp_child[]){{&input_argp}, {&results_argp}, {0}}};

int command_annotate(int argc, char **argv)
{
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    if (annotation_is_of_address(options.subject))
        options.input.query.breakdown = BREAKDOWN_CORE_LOCATION;
    g_autoptr(GError) error = NULL;
    if (input_load(&options.input, &error)) {
        AUTO(table) *table = annotation_build(
            options.input.profile, options.subject,
            options.results.format == FORMAT_TEXT ? options.input.sources : NULL, &error);
        const struct capture *capture = options.input.capture;
        if (table)
            results_write(&options.results, table, &error);
        else if (capture->damage.bytes || !capture->has_end)
            g_prefix_error(&error, "the capture is %s, and ",
                           capture->damage.bytes ? "damaged" : "incomplete");
    }
    input_clear(&options.input);
    return message_exit_status(error);
}
