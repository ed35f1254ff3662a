#include "host/base/error.h"
#include "host/base/file.h"
#include "host/binary/debug_files.h"
#include "host/binary/offload.h"
#include "host/cli/commands.h"
#include "host/cli/gate.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/gathers/advice.h"
#include "host/gathers/gather_list.h"

struct options {
    struct input input;
    struct results results;
    struct gate gate;
};

static error_t parse_option(int key, G_GNUC_UNUSED char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &options->input;
    state->child_inputs[1] = &options->results;
    state->child_inputs[2] = &options->gate;
    return 0;
}

static const struct argp argp = {
    .parser = parse_option,
    .args_doc = "BINARY\n[INPUT]",
    .doc = "Ranks the gathers and scatters in INPUT (default: " DEFAULT_CAPTURE
           ") by their cost, each with its pattern and a next step. For an x86-64 or k1om BINARY, "
           "lists them with the patterns that its code gives. An offload executable gives the "
           "host's sites and the card's.\v"
           "Examples:\n"
           "  micprof gathers ./app.mic\n"
           "  micprof record --indices -- ./app && micprof gathers\n"
           "  micprof gathers --fail-if 'pattern == \"strided\" && share > 5%'",
    .children = (const struct argp_child[]){{&input_argp}, {&results_argp}, {&gate_argp}, {0}}};

static bool check_gate(const struct gate *gate, GError **error)
{
    const char *patterns[SHAPE_PATTERN_COUNT + 1] = {0}, *steps[ADVICE_KIND_COUNT] = {0};
    for (enum shape_pattern pattern = 0; pattern < SHAPE_PATTERN_COUNT; pattern++)
        patterns[pattern] = lane_figures_pattern_name(pattern);
    for (enum advice_kind kind = ADVICE_LEAVE; kind < ADVICE_KIND_COUNT; kind++)
        steps[kind - ADVICE_LEAVE] = advice_name(kind);
    return gate_check_words(gate, "pattern", patterns, error) &&
           gate_check_words(gate, "advice", steps, error);
}

static struct table *list_binary(GBytes *bytes, const char *path, GError **error)
{
    AUTO(image) *image = image_open_bytes(bytes, path, error);
    if (!image)
        return NULL;
    g_autoptr(GBytes) card_bytes = offload_extract(bytes);
    AUTO(image) *card = card_bytes ? image_open_bytes(card_bytes, path, error) : NULL;
    return card || !card_bytes ? gather_list_of_image(image, card, path) : NULL;
}

static struct table *list_gathers(struct input *input, GError **error)
{
    g_autoptr(GBytes) bytes = file_map(input_path(input), NULL);
    bool is_elf = bytes && file_begins_elf(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (!is_elf || input->binary)
        return input_load(input, error) ? gather_list_of_profile(input->profile, input->sources)
                                        : NULL;
    if (input->query.event || input->query.from_ns || input->query.until_ns || input->tids ||
        input->cpus) {
        error_usage(error,
                    "-e, --time, --tid and -C choose samples, and %s is a binary, which has none",
                    input_path(input));
        return NULL;
    }
    return list_binary(bytes, input_path(input), error);
}

int command_gathers(int argc, char **argv)
{
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    g_autoptr(GError) error = NULL;
    AUTO(table) *table =
        check_gate(&options.gate, &error) ? list_gathers(&options.input, &error) : NULL;
    if (table)
        gate_write(&options.gate, &options.results, table, table, &error);
    gate_clear(&options.gate);
    input_clear(&options.input);
    return message_exit_status(error);
}
