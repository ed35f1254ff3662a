/* How an event is spread over threads, CPUs, cores or ranks. */
#pragma once

#include "host/profile/profile.h"

enum unit { UNIT_THREAD, UNIT_CPU, UNIT_CORE, UNIT_RANK };

struct load {
    int64_t id; /* NO_ID for samples that have none; for a rank, its member's number */
    struct tally all, working;

    /* The most that one of its CPUs saw. Where each thread of a core reads the core's count, that
     * is the core's figure. */
    uint64_t largest_cpu;
};

/* Whether an amount is nothing beside the busiest thread's. */
static inline bool loads_is_negligible(uint64_t amount, uint64_t busiest)
{
    return amount <= busiest / 100;
}

/* The order of loads_by. */
int loads_compare(const void *left, const void *right);

/* An array of struct load, by rising id with NO_ID last. Every sampled thread is in it, and every
 * online CPU, every core and every rank. */
GArray *loads_by(const struct profile *profile, enum unit unit);
