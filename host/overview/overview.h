/* All that the HTML report shows of each sampled event. */
#pragma once

#include "host/base/table.h"
#include "host/overview/cube.h"
#include "host/profile/sources.h"

enum overview_table {
    OVERVIEW_SITES, /* the top rows of `report`, with its facts and remarks */
    OVERVIEW_NOTES, /* for each of those: its name, its explanation and its excerpt */
    OVERVIEW_GATHERS,
    OVERVIEW_LISTING, /* this and the next two: see excerpts.h */
    OVERVIEW_FLOWS,
    OVERVIEW_SOURCE,
    OVERVIEW_MEMBERS, /* from here on: see seating.h */
    OVERVIEW_THREADS,
    OVERVIEW_CPUS,
    OVERVIEW_SEATS,
    OVERVIEW_TABLE_COUNT
};

struct event_overview {
    struct table *tables[OVERVIEW_TABLE_COUNT];
    struct cube *cube; /* a column for each of the sites, and one for the rest */
};

struct overview {
    const char *title;
    unsigned event_count;
    unsigned first_shown; /* the event of the profile */
    struct event_overview events[WIRE_EVENT_LIMIT];
};

/* The other events are read with the profile's query, which needs BREAKDOWN_CORE_LOCATION. */
struct overview *overview_build(const struct profile *profile, struct sources *sources);
void overview_free(struct overview *overview);
DEFINE_AUTO(overview)
