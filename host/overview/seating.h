/* Who ran where, as tables that refer to each other by row number. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

struct seating_tables {
    struct table *members; /* the merged inputs: `name` and `host`, a number */
    struct table *threads; /* idle ones too: `member`, `tid`, `name` and `with_agent` */
    struct table *cpus;    /* `host`, `host_name`, `core`, `thread`, `cpu` and `with_agent` */
    struct table *seats;   /* the profile's: `thread`, and `cpu` or null */
};

void seating_fill(const struct profile *profile, struct seating_tables tables);
