/* How the inputs of a merged capture are named in views. Free text with g_free. */
#pragma once

#include "host/base/table.h"
#include "host/capture/merge.h"

/* Whether each member has a rank, and no two have the same. */
bool members_are_ranks(const struct capture *capture);

/* "rank 3" where members_are_ranks, and otherwise its path. */
char *members_name(const struct capture *capture, unsigned member);

/* "ranks 0-3,7", or a few paths and how many more. `members` holds rising unsigned numbers. */
char *members_list(const struct capture *capture, const GArray *members);

/* The columns `rank`, `host` and `input`. Text shows those that tell the members apart. */
void members_put(const struct capture *capture, unsigned member, bool are_ranks,
                 struct table *table);

/* The column `host`, which text shows if there are several. `run` may be NULL. */
void members_put_host(const struct capture *capture, const struct run *run, struct table *table);

/* Warns of ranks that are missing or doubled, and of inputs that do not belong together. */
void members_warn(const struct capture *capture, uint32_t event, struct table *table);
