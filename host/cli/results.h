/* Where a command's result goes, and in which format. */
#pragma once

#include <argp.h>

#include "host/analysis/heatmap.h"

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON };

struct results {
    enum format format;
    const char *path; /* NULL for standard output */
};

/* --format and -o, into a struct results. */
extern const struct argp results_argp;

bool results_write(const struct results *results, const struct table *table, GError **error);
bool results_write_heatmap(const struct results *results, const struct heatmap *heatmap,
                           GError **error);
