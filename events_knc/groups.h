/* Named sets of KNC events, for --group. */
#pragma once

#include <glib.h>

/* The members are comma-separated lists, as -e takes them. Neighbours share a turn if they can. */
struct event_group {
    const char *name;
    const char *description;
    const char *sampled;
    const char *counted; /* only counted, beside the sampled ones; or NULL */
};

/* All groups, ending with a NULL name. The first is a card's default. */
const struct event_group *event_groups(void);

/* By its own name or one of likwid's, in either case. An unknown one is an error that lists them.
 */
const struct event_group *event_group_find(const char *name, GError **error);
