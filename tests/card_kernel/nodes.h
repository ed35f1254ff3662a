/* What /proc and /sys hold on the card. Asking for what is not here fails loudly, unless it is
 * something whose absence a program has to find out. */
#pragma once

#include "tests/card_kernel/card.h"

enum node_type {
    NODE_ABSENT,
    NODE_FORBIDDEN,
    NODE_UNKNOWN, /* Linux 2.6.38 lacks it, or it is not scripted */
    NODE_FILE,
    NODE_FOLDER, /* its text is its names, each followed by a space */
    NODE_LINK,   /* its text is a real path */
    NODE_REAL,   /* likewise, but it is no link itself */
};

struct node {
    GString *text;
    int uid;
};

/* Each takes the rest of a path, split at its slashes, and fills in the node. */
enum node_type procfs_find(char **names, struct node *node);
enum node_type sysfs_find(char **names, struct node *node);

static inline enum node_type node_holds(struct node *node, enum node_type type, const char *text)
{
    g_string_assign(node->text, text);
    return type;
}

/* The number in a name such as cpu12, or -1. */
static inline int node_number(const char *name, const char *prefix)
{
    guint64 number;
    return g_str_has_prefix(name, prefix) &&
                   g_ascii_string_to_unsigned(name + strlen(prefix), 10, 0, G_MAXINT, &number, NULL)
               ? (int)number
               : -1;
}

/* Whether just these names are left, given with slashes. */
static inline bool node_is(char **names, const char *path)
{
    g_autofree char *rest = g_strjoinv("/", names);
    return g_str_equal(rest, path);
}
