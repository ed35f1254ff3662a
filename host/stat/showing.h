/* What the tables of stat and sweep share: which figures they show, and how. */
#pragma once

#include "host/base/table.h"
#include "host/stat/stat.h"

/* Arrays of unsigned, for the result's terms: events, then the time, then metrics. */
GArray *showing_terms(const struct stat_result *result, enum grain by);

/* Fewer where there are many, for a column each. */
GArray *showing_columns(const struct stat_result *result, enum grain by);

struct cell showing_data_cell(const struct term *term, double value);
struct cell showing_text_cell(const struct term *term, double value);

/* "metric", or the source of an event's or the time's figure. */
const char *showing_kind(const struct stat_result *result, const struct term *term);

/* "exact", "scaled", "not counted" or "not available". */
const char *showing_status(const struct term *term, const struct estimate *estimate);

const char *showing_meaning(const struct term *term);

/* "not available", and why, if the target cannot give the term; or NULL. Free with g_free. */
char *showing_obstacle(const struct stat_result *result, const struct term *term);

/* Warns of turns, or else if something `is_scaled` all the same. */
void showing_scaling(const struct stat_result *result, bool is_scaled, struct table *table);

/* The facts that every result has, a heading on the target, and the run's notices. */
void showing_origin(const struct stat_result *result, const char *subject, bool is_complete,
                    struct table *table);
