/* What each instruction cost in every sampled event, for other tools to show. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

struct itemised_event {
    const struct run_event *event;
    uint64_t total; /* of `raw`, and of `attributed` */
    uint64_t lost_samples;
};

/* One event at one place. What is not known is NULL or 0. */
struct item {
    const char *image, *function;
    const char *function_file; /* where the function begins; inlined code has another `file` */
    const char *file;
    unsigned line;
    uint64_t address;
    unsigned event; /* an index into the result's events */
    uint64_t raw, attributed;
};

struct itemised {
    const char *command;
    bool is_complete;
    struct table *table; /* no rows: the headings and warnings of all events, each once */
    unsigned event_count;
    struct itemised_event events[WIRE_EVENT_LIMIT]; /* the profile's own comes first */
    GArray *items;                                  /* struct item, in the order of the two below */
};

/* Both give 0 for the same one. */
int itemised_compare_functions(const struct item *a, const struct item *b);
int itemised_compare_places(const struct item *a, const struct item *b);

/* Borrows the profile's capture. */
struct itemised *itemised_build(const struct profile *profile);
void itemised_free(struct itemised *itemised);
DEFINE_AUTO(itemised)
