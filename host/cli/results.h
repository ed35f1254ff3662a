/* Where a command's result goes, and in which format. */
#pragma once

#include <argp.h>
#include <stdio.h>

#include "host/views/heatmap.h"

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_CALLGRIND,
    FORMAT_COUNT
};

struct results {
    enum format format;
    const char *path;     /* NULL for standard output */
    FILE *stream;         /* standard output, if that has been moved; or NULL */
    unsigned own_formats; /* a bit for each that the command has after FORMAT_JSON */
    bool has_format;
};

/* --format and -o, into a struct results. Without --format, the file's name chooses. */
extern const struct argp results_argp;

bool results_write(const struct results *results, const struct table *table, GError **error);
bool results_write_heatmap(const struct results *results, const struct heatmap *heatmap,
                           GError **error);

/* For a format with a writer of its own. The table's warnings go to standard error. */
bool results_write_with(const struct results *results, const struct table *table,
                        void (*draw)(const void *subject, FILE *out), const void *subject,
                        GError **error);

/* For a command that must know of a bad file before it starts. It leaves the file alone. */
bool results_check(const struct results *results, GError **error);

/* The steps of results_write, for a result that comes in parts. */
FILE *results_open(const struct results *results, GError **error);
void results_render(const struct results *results, const struct table *table, FILE *out);
bool results_flush(const struct results *results, FILE *out, GError **error);
bool results_close(const struct results *results, FILE *out, GError **error);
