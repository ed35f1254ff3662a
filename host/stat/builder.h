/* Finds what a name stands for, and adds it to the terms after all that it needs. */
#pragma once

#include "host/stat/wishes.h"

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define NAME_JOINTS "-:." /* parts of events' names, and operators too */

enum { OWN_METRIC_LIMIT = 64 };

struct builder {
    const struct wishes *wishes;
    GPtrArray *terms;
    bool is_begun[OWN_METRIC_LIMIT]; /* to catch a circle */
    GHashTable *non_events;          /* looking one up takes milliseconds */
    bool only_looks;                 /* no event or metric may be added */
    GError *error;
};

/* These three give a term's index; or NO_TERM, with the builder's error unless a name is unknown.
 */
int builder_find(struct builder *builder, const char *name);
int builder_add_metric(struct builder *builder, const char *name, const char *text,
                       const struct metric *metric);
int builder_add_event(struct builder *builder, struct event *event); /* takes it over */

/* As events_select, for the target. */
GPtrArray *builder_select_events(const struct wishes *wishes, const char *names, GError **error);

/* As nearest_hint, among all names that a formula may have. */
char *builder_hint(const struct builder *builder, const char *typed);

/* The NAME of NAME=FORMULA. Free with g_free. */
char *builder_name_in(const char *definition);
