#include "host/cli/count_options.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/cli/arguments.h"
#include "host/cli/messages.h"

enum { OPTION_METRIC = OPTION_OWN, OPTION_RUNS };

/* A formula has commas of its own, so only plain names come in lists. */
static void add_metrics(struct count_options *options, const char *text)
{
    options->metrics = options->metrics ?: g_ptr_array_new_null_terminated(1, g_free, true);
    g_auto(GStrv) items = g_strsplit(*text ? text : " ", ",", strchr(text, '=') ? 1 : -1);
    for (char **item = items; *item; item++)
        g_ptr_array_add(options->metrics, g_strdup(*item));
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct count_options *options = state->input;
    switch (key) {
    case OPTION_METRIC:
        add_metrics(options, argument);
        break;
    case OPTION_RUNS:
        options->repeats = true;
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->run;
        state->child_inputs[1] = &options->results;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp count_argp = {
    .options =
        (const struct argp_option[]){
            {"metric", OPTION_METRIC, "NAME[=FORMULA]", 0,
             "Add a metric of `micprof stat --list`, or your own over events, metrics and seconds"},
            {"runs", OPTION_RUNS, NULL, 0,
             "Where events would take turns, run the command once for each turn and count exactly"},
            {0}},
    .parser = parse_option,
    .children = (const struct argp_child[]){{&run_argp}, {&results_argp}, {0}}};

void count_options_clear(struct count_options *options)
{
    run_options_clear(&options->run);
    g_clear_pointer(&options->metrics, g_ptr_array_unref);
    g_free(options->path);
    if (options->results.stream)
        fclose(options->results.stream);
}

struct stat_job count_options_job(const struct count_options *options)
{
    return (struct stat_job){
        .endpoint = &options->run.endpoint,
        .request = &options->run.request,
        .wishes.metrics = options->metrics ? (char **)options->metrics->pdata : NULL,
        .repeats = options->repeats,
        .noted = message_note,
    };
}

bool count_options_prepare(struct count_options *options, GError **error)
{
    struct results *results = &options->results;
    const char *host = options->run.endpoint.destination ?: g_get_host_name();
    if (results->path)
        results->path = options->path = rank_path(rank_find(environ), host, results->path, false);
    if (results->path || results->format == FORMAT_TEXT)
        return results_check(results, error);
    results->stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    return (results->stream && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
           error_fail(error, "cannot write the result: %s", g_strerror(errno));
}
