/* What is known of the cores of processors other than KNC. */
#pragma once

#include "events_knc/event.h"

/* The event nearest to "a demand load was filled from memory". */
struct fill_event {
    const char *name;
    uint64_t config;
    bool precise;
    enum event_cause cause;
    const char *description;
};

struct core_design {
    const char *libpfm_table;      /* NULL if libpfm4 4.13 has none */
    const struct fill_event *fill; /* NULL if none is known */
};

/* For the core type of that index. Both members are NULL for an unknown one. */
struct core_design core_design_of(const struct processor *processor, unsigned core_type);
