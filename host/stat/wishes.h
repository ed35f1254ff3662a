/* Turns the events, groups and metrics that the user asked for into terms. */
#pragma once

#include "host/stat/terms.h"

/* A sweep's parameter, which formulas may use. */
struct setting {
    const char *name;
    double value; /* NAN for text */
};

struct wishes {
    const struct processor *processor;
    bool is_model;
    const char *events, *groups; /* lists with commas, or NULL */
    char *const *metrics;        /* NAME=FORMULA, or a name from the table; may be NULL */
    bool replace_default;        /* metrics do, as events and groups always do */
    const struct setting *settings;
    unsigned setting_count;
};

/* Events that a formula needs are added. One that the target lacks gets an obstacle, unless it was
 * among `events`, which is an error. */
GPtrArray *wishes_resolve(const struct wishes *wishes, GError **error);
