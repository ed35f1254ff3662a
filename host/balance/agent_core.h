/* The threads that shared a core with the agent, which on a card keeps to one. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

struct agent_core {
    bool *is_taken; /* for each core */
    uint32_t core_count;
    struct numbering sharers; /* the tids of those that did a tenth or more of their work there */
};

/* NULL unless some agent kept to a core. All below accept that. */
struct agent_core *agent_core_find(const struct profile *profile);
void agent_core_free(struct agent_core *agent);
DEFINE_AUTO(agent_core)

bool agent_core_is(const struct agent_core *agent, int64_t core);
bool agent_core_was_shared_by(const struct agent_core *agent, int64_t tid);

/* Adds the column `with_agent`, which is a star in text. */
void agent_core_put(const struct agent_core *agent, bool is_marked, struct table *table);

/* Says what the star means, and what the sharers' figures are worth. */
void agent_core_describe(const struct agent_core *agent, const struct profile *profile,
                         struct table *table);
