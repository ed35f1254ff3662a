/* The events and metrics of a count, and what each formula needs. Arrays hold struct term, each
 * after those that it needs. */
#pragma once

#include "events_knc/metrics.h"
#include "host/base/formula.h"

enum { NO_TERM = -1, TERM_LIMIT = 320 };

enum term_kind {
    TERM_EVENT,
    TERM_SECONDS,
    TERM_METRIC,
    TERM_THREAD_CYCLES, /* each thread's reading of its core's cycles, added up */
    TERM_PARAMETER,
};

/* How the user asked for a term. From WISH_GROUP on it is shown even if it is not available. */
enum wish { WISH_NONE, WISH_DEFAULT, WISH_GROUP, WISH_EVENT, WISH_METRIC };

struct term {
    enum term_kind kind;
    char *name;
    char *obstacle; /* why the target cannot give it; or NULL */
    enum wish wish;

    struct event *event; /* NULL for one that the processor lacks */
    bool is_partial;     /* some core type cannot count it */

    const struct metric *metric; /* NULL for the user's own */
    char *text;
    struct formula *formula, *threshold;
    bool needs[TERM_LIMIT]; /* the terms that it depends on, however indirectly */
    bool divides;

    double value; /* of a parameter */
};

GPtrArray *terms_new(void);

/* Copies the name. */
struct term *terms_add(GPtrArray *terms, enum term_kind kind, const char *name);

static inline struct term *term_at(const GPtrArray *terms, unsigned index)
{
    return terms->pdata[index];
}

/* As a formula spells it. Free with g_free. */
char *term_spelling(const char *name);

/* In either case, and with "_" for any other sign. */
bool term_names_match(const char *left, const char *right);

/* NO_TERM if no name matches. */
int terms_find(const GPtrArray *terms, const char *name);

/* Reads a formula over the terms so far. */
struct formula *terms_read_formula(const GPtrArray *terms, const char *text, GError **error);

/* The term itself or one that it needs, if the target cannot give that; or NULL. */
const struct term *terms_missing(const GPtrArray *terms, const struct term *term);
