/* A set of process or thread ids. Untouched parts of it cost no memory. */
#pragma once

#include <stdint.h>

#include "mic_agent/proc.h"

struct task_set {
    uint8_t bits[PROC_ID_LIMIT / 8];
};

static inline bool task_set_has(const struct task_set *set, uint32_t id)
{
    return id < PROC_ID_LIMIT && set->bits[id / 8] >> id % 8 & 1;
}

static inline void task_set_put(struct task_set *set, uint32_t id, bool is_member)
{
    if (id < PROC_ID_LIMIT && task_set_has(set, id) != is_member)
        set->bits[id / 8] ^= 1 << id % 8;
}
