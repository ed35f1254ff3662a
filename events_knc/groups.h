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

/* In either case. An unknown name is an error that lists the groups. */
const struct event_group *event_group_find(const char *name, GError **error);
