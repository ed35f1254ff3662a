#include "host/cli/results.h"

#include <errno.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/cli/arguments.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/import/import.h"
#include "host/render/render.h"

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    static const char *const formats[] = {"text", "csv", "json", NULL};
    struct results *results = state->input;
    if (key == OPTION_FORMAT)
        results->format = argument_choice(state, "--format", argument, formats);
    else if (key == 'o')
        results->path = strcmp(argument, "-") != 0 ? argument : NULL;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp results_argp = {
    .options =
        (const struct argp_option[]){
            {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), csv or json"},
            {"output", 'o', "FILE", 0, "Write to FILE instead of standard output"},
            {0}},
    .parser = parse_option};

/* -o is easily taken for the way to name an input. */
static bool holds_input(const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    size_t size = 0;
    const char *start = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return input_was_loaded(path) || import_is_recording(start, size) ||
           (size >= 4 && memcmp(start, "\177ELF", 4) == 0);
}

static void render(enum format format, const struct table *table, const struct heatmap *heatmap,
                   FILE *out)
{
    if (format == FORMAT_CSV)
        render_csv(table, out);
    else if (format == FORMAT_JSON)
        render_json(table, out);
    else if (heatmap)
        render_heatmap_text(heatmap, out);
    else
        render_text(table, out);

    for (guint i = 0; format != FORMAT_TEXT && i < table->remarks->len; i++)
        if (g_array_index(table->remarks, struct remark, i).kind == REMARK_WARNING)
            message("%s", g_array_index(table->remarks, struct remark, i).text);
}

static bool write_result(const struct results *results, const struct table *table,
                         const struct heatmap *heatmap, GError **error)
{
    const char *path = results->path;
    if (path && holds_input(path))
        return error_usage(
            error, "-o would overwrite %s, which is a capture, an input or a program", path);
    FILE *out = path ? fopen(path, "we") : stdout;
    if (out)
        render(results->format, table, heatmap, out);
    bool written = out && fflush(out) == 0 && !ferror(out);
    if (out && path && fclose(out) != 0)
        written = false;
    return written ||
           error_fail(error, "cannot write %s: %s", path ?: "the result", g_strerror(errno));
}

bool results_write(const struct results *results, const struct table *table, GError **error)
{
    return write_result(results, table, NULL, error);
}

bool results_write_heatmap(const struct results *results, const struct heatmap *heatmap,
                           GError **error)
{
    return write_result(results, heatmap->table, heatmap, error);
}
