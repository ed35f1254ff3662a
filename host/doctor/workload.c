#include "host/doctor/workload.h"

#include <glib/gstdio.h>

#include "host/base/file.h"

struct workload *workload_new(const struct endpoint *endpoint, const char *name, bool takes_k1om,
                              const char *options, struct request *request)
{
    struct workload *workload = g_new0(struct workload, 1);
    g_autofree char *file = g_strconcat(name, takes_k1om ? "-k1om" : "-x86_64", NULL);
    g_autofree char *line = g_strconcat("- ", options, NULL);
    char *path = workload->copies[0] = g_build_filename(endpoint->own_files, file, NULL);
    char **command = workload->command = g_strsplit(line, " ", -1);
    g_free(command[0]);
    command[0] = endpoint->destination ? g_strconcat("./", file, NULL) : g_strdup(path);
    request->command = command;
    request->copies = endpoint->destination ? workload->copies : NULL;
    return workload;
}

void workload_free(struct workload *workload)
{
    if (!workload)
        return;
    g_strfreev(workload->command);
    g_free(workload->copies[0]);
    g_free(workload);
}

static void ignore_start(G_GNUC_UNUSED const struct run *run, G_GNUC_UNUSED void *context)
{
}

static void ignore_progress(G_GNUC_UNUSED const struct progress *progress,
                            G_GNUC_UNUSED void *context)
{
}

static void ignore_note(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED void *context)
{
}

struct capture *workload_record(const struct endpoint *endpoint, const struct request *request,
                                struct progress *progress, GError **error)
{
    static const struct record_observer observer = {
        .started = ignore_start, .advanced = ignore_progress, .noted = ignore_note};
    g_autofree char *folder = g_dir_make_tmp("micprof-trial-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "trial", NULL);
    struct output *output = output_create(path, error);
    bool is_recorded = output && record_run(endpoint, request, output, &observer, progress, error);
    output_free(output);
    g_autoptr(GBytes) bytes = is_recorded ? file_map(path, error) : NULL;
    g_unlink(path);
    g_rmdir(folder);
    return bytes ? capture_parse(bytes, error) : NULL;
}

bool workload_was_interrupted(const struct progress *progress)
{
    int signal = progress->signal;
    return signal == SIGINT || signal == SIGQUIT || signal == SIGTERM || signal == SIGHUP;
}
