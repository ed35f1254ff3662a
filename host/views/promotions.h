/* The ceiling on a card's data fills that were really code reads.
 *
 * No event counts promotions. But each began as a code fetch that missed L1, so a core cannot have
 * had more of them than it had fills, or than it had code misses.
 */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"

enum code_evidence { CODE_COUNTED, CODE_NOT_RECORDED, CODE_NEVER_RAN, CODE_STAYED_ZERO };

struct promotions {
    const struct profile *profile;
    enum code_evidence evidence; /* there is a ceiling only with CODE_COUNTED */
    uint64_t code_misses, ceiling;

    /* A pool for each core, and a last one for fills on no known core, with all the code misses. */
    uint32_t pool_count;
    uint64_t *pool_code_misses, *pool_fills;
};

/* NULL for an event that holds no promotions. All below but promotions_of_core accept that. */
struct promotions *promotions_bound(const struct profile *profile);
void promotions_free(struct promotions *promotions);
DEFINE_AUTO(promotions)

/* Null where there is no ceiling. `core` may be NO_ID. */
struct cell promotions_of_core(const struct promotions *promotions, int64_t core);

/* A ceiling for each row, or NULL. The profile needs BREAKDOWN_CORE_LOCATION. Free with g_free. */
uint64_t *promotions_of_rows(const struct promotions *promotions, const struct blame *blame,
                             const struct costs *costs);

/* The run's ceiling with its assumptions, or how to get one. */
void promotions_describe(const struct promotions *promotions, struct table *table);
