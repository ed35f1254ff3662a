#include "host/cli/results.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/cli/arguments.h"
#include "host/cli/input.h"
#include "host/cli/messages.h"
#include "host/import/import.h"
#include "host/render/render.h"

static const char *const format_names[FORMAT_COUNT] = {"text", "csv", "json",
                                                       "html", "svg", "callgrind"};

static bool is_offered(const struct results *results, enum format format)
{
    return format <= FORMAT_JSON || results->own_formats >> format & 1;
}

static enum format choose_format(const struct argp_state *state, const char *text)
{
    const char *names[FORMAT_COUNT + 1] = {0};
    enum format formats[FORMAT_COUNT];
    for (unsigned format = 0, count = 0; format < FORMAT_COUNT; format++) {
        if (is_offered(state->input, format)) {
            names[count] = format_names[format];
            formats[count++] = format;
        }
    }
    return formats[argument_choice(state, "--format", text, names)];
}

/* Text in a file that is named as a picture or a page would only puzzle whoever opens it. */
static enum format format_of_name(const struct argp_state *state, const char *path)
{
    static const struct {
        const char *pattern;
        enum format format;
    } names[] = {{"*.csv", FORMAT_CSV},
                 {"*.json", FORMAT_JSON},
                 {"*.html", FORMAT_HTML},
                 {"*.htm", FORMAT_HTML},
                 {"*.svg", FORMAT_SVG},
                 {"*.callgrind", FORMAT_CALLGRIND},
                 {"callgrind.out*", FORMAT_CALLGRIND}, /* what KCachegrind's dialogue lists */
                 {"*.png", FORMAT_COUNT},
                 {"*.pdf", FORMAT_COUNT}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (fnmatch(names[i].pattern, text_base_name(path), FNM_CASEFOLD) != 0)
            continue;
        if (!is_offered(state->input, names[i].format))
            argp_error(state,
                       "-o names a %s file, which this command does not write: report writes "
                       ".html, and heatmap .svg. --format overrules the name",
                       names[i].pattern);
        return names[i].format;
    }
    return FORMAT_TEXT;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct results *results = state->input;
    if (key == OPTION_FORMAT) {
        results->format = choose_format(state, argument);
        results->has_format = true;
    } else if (key == 'o') {
        results->path = strcmp(argument, "-") != 0 ? argument : NULL;
    } else if (key == ARGP_KEY_END) {
        if (results->path && !results->has_format)
            results->format = format_of_name(state, results->path);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp results_argp = {
    .options = (const struct argp_option[]){{"format", OPTION_FORMAT, "FORMAT", 0,
                                             "text (the default), csv or json; report also has "
                                             "html and callgrind, and heatmap svg"},
                                            {"output", 'o', "FILE", 0,
                                             "Write to FILE instead of standard output; a name "
                                             "such as x.csv chooses the format"},
                                            {0}},
    .parser = parse_option};

/* -o is easily taken for the way to name an input. */
static bool holds_input(const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    size_t size = 0;
    const char *start = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return input_was_loaded(path) || import_is_recording(start, size) ||
           file_begins_elf(start, size);
}

static void repeat_warnings(const struct table *table)
{
    for (struct remarks each = {table, REMARK_WARNING}; remarks_next(&each);)
        message("%s", each.text);
}

static bool fail_to_write(const struct results *results, GError **error)
{
    return error_fail(error, "cannot write %s: %s", results->path ?: "the result",
                      g_strerror(errno));
}

bool results_check(const struct results *results, GError **error)
{
    const char *path = results->path;
    if (!path)
        return true;
    if (holds_input(path))
        return error_usage(
            error, "-o would overwrite %s, which is a capture, an input or a program", path);
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_writable = access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0);
    if (is_writable && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    errno = is_writable ? EISDIR : errno;
    return fail_to_write(results, error);
}

FILE *results_open(const struct results *results, GError **error)
{
    if (!results_check(results, error))
        return NULL;
    FILE *out = results->path ? fopen(results->path, "we") : results->stream ?: stdout;
    if (!out)
        fail_to_write(results, error);
    return out;
}

bool results_flush(const struct results *results, FILE *out, GError **error)
{
    return fflush(out) == 0 || fail_to_write(results, error);
}

bool results_close(const struct results *results, FILE *out, GError **error)
{
    bool written = fflush(out) == 0 && !ferror(out);
    if (results->path && fclose(out) != 0)
        written = false;
    return written || fail_to_write(results, error);
}

bool results_write_with(const struct results *results, const struct table *table,
                        void (*draw)(const void *subject, FILE *out), const void *subject,
                        GError **error)
{
    FILE *out = results_open(results, error);
    if (!out)
        return false;
    draw(subject, out);
    if (results->format != FORMAT_TEXT)
        repeat_warnings(table);
    return results_close(results, out, error);
}

struct drawing {
    enum format format;
    const struct table *table;
    const struct heatmap *heatmap;
};

static void render(const void *subject, FILE *out)
{
    const struct drawing *drawing = subject;
    if (drawing->format == FORMAT_CSV)
        render_csv(drawing->table, out);
    else if (drawing->format == FORMAT_JSON)
        render_json(drawing->table, out);
    else if (!drawing->heatmap)
        render_text(drawing->table, out);
    else if (drawing->format == FORMAT_SVG)
        render_heatmap_svg(drawing->heatmap, out);
    else
        render_heatmap_text(drawing->heatmap, out);
}

void results_render(const struct results *results, const struct table *table, FILE *out)
{
    render(&(struct drawing){results->format, table}, out);
    if (results->format != FORMAT_TEXT)
        repeat_warnings(table);
}

bool results_write(const struct results *results, const struct table *table, GError **error)
{
    struct drawing drawing = {results->format, table};
    return results_write_with(results, table, render, &drawing, error);
}

bool results_write_heatmap(const struct results *results, const struct heatmap *heatmap,
                           GError **error)
{
    struct drawing drawing = {results->format, heatmap->table, heatmap};
    return results_write_with(results, heatmap->table, render, &drawing, error);
}
