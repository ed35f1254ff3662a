#include "host/cli/input.h"

#include <malloc.h>
#include <math.h>

#include "host/cli/arguments.h"

/* An empty text leaves the time at 0. */
static bool parse_seconds(char *text, uint64_t *ns)
{
    const double longest_run = 1e9;
    char *end;
    double seconds = g_ascii_strtod(g_strstrip(text), &end);
    if (*end || !(seconds >= 0 && seconds <= longest_run))
        return false;
    *ns = (uint64_t)round(seconds * 1e9);
    return true;
}

static void parse_time(const struct argp_state *state, const char *text, struct query *query)
{
    g_auto(GStrv) ends = g_strsplit(text, ",", -1);
    if (g_strv_length(ends) != 2 || !parse_seconds(ends[0], &query->from_ns) ||
        !parse_seconds(ends[1], &query->until_ns))
        argp_error(state, "--time takes seconds from the start, such as 0.5,2 or ,2; not '%s'",
                   text);
    else if (*ends[1] && query->until_ns <= query->from_ns)
        argp_error(state, "--time %s does not end after it starts", text);
}

static void add_path(const struct argp_state *state, struct input *input, char *path)
{
    if (input->path && !input->takes_many)
        argp_error(state, "one input at a time, not both %s and %s", input->path, path);
    input->path = input->path ?: path;
    if (!input->takes_many)
        return;
    input->paths = input->paths ?: g_ptr_array_new();
    g_ptr_array_add(input->paths, path);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct input *input = state->input;
    switch (key) {
    case 'e':
        input->query.event = argument;
        break;
    case OPTION_BINARY:
        input->binary = argument;
        break;
    case OPTION_SKID:
        input->query.fits_skid = g_ascii_strcasecmp(argument, "fit") == 0;
        if (!input->query.fits_skid && !skid_parse(argument, &input->skid))
            argp_error(
                state,
                "--skid takes instructions up to %d, such as 2 or 1-3, or reader or fit; not '%s'",
                SKID_REACH, argument);
        input->query.known_skid = input->query.fits_skid ? NULL : &input->skid;
        break;
    case OPTION_SOURCE_DIR:
        input->source_folders = input->source_folders ?: g_strv_builder_new();
        g_strv_builder_add(input->source_folders, argument);
        break;
    case OPTION_TIME:
        parse_time(state, argument, &input->query);
        break;
    case OPTION_TID:
        argument_id_set(state, "--tid", argument, &input->tids);
        break;
    case 'C':
        argument_id_set(state, "-C", argument, &input->cpus);
        break;
    case 'i':
    case ARGP_KEY_ARG:
        add_path(state, input, argument);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp input_argp = {
    .options =
        (const struct argp_option[]){
            {"input", 'i', "FILE", 0, "The same as giving FILE alone"},
            {"binary", OPTION_BINARY, "FILE", 0,
             "The program that a CSV or TSV table is about, or that a perf.data sampled"},
            {"event", 'e', "EVENT", 0, "Which of the recorded events (default: the first)"},
            {"time", OPTION_TIME, "A,B", 0, "Only samples from A to B seconds into the run"},
            {"tid", OPTION_TID, "LIST", 0, "Only these threads, such as 4100,4104-4107"},
            {"cpu", 'C', "LIST", 0, "Only these CPUs, such as 0,4-7"},
            {"skid", OPTION_SKID, "SKID", 0,
             "How far samples land from their cause, if you have measured it: 2, 1-3 or reader; "
             "fit ignores a calibrated one"},
            {"source-dir", OPTION_SOURCE_DIR, "DIR", 0,
             "Read source from DIR as well as from here; may be repeated"},
            {0}},
    .parser = parse_option};

/* Giving it back would interrupt the other threads, and taking it again would fault. */
static void keep_freed_memory(void)
{
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TOP_PAD, 16 << 20);
}

bool input_load(struct input *input, GError **error)
{
    keep_freed_memory();
    struct input_files files = {&input->path, input->path != NULL, input->binary,
                                input->query.event};
    if (input->paths) {
        files.paths = (const char *const *)input->paths->pdata;
        files.count = input->paths->len;
    }
    if (!(input->capture = input_files_open(files, error)))
        return false;
    input->query.tids = input->tids;
    input->query.cpus = input->cpus;
    input->profile = profile_load(input->capture, &input->query, error);
    if (!input->profile)
        return false;
    g_auto(GStrv) folders =
        input->source_folders ? g_strv_builder_end(input->source_folders) : NULL;
    input->sources = sources_new(folders, input->capture->run->started_us, error);
    return input->sources;
}

void input_clear(struct input *input)
{
    g_clear_pointer(&input->paths, g_ptr_array_unref);
    sources_free(input->sources);
    g_clear_pointer(&input->source_folders, g_strv_builder_unref);
    profile_free(input->profile);
    capture_free(input->capture);
    id_set_free(input->tids);
    id_set_free(input->cpus);
}
