/* A thread may find a flag set that another has only run ahead to, and then never waits for it. So
 * the last stores before a thread waits are noted, and looked for among the first loads of others.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FLAG_SLOTS = 1 << 12 };

struct flag {
    uint64_t address;
    unsigned writer;
    uint64_t turn;
    const uint64_t *after_write; /* in the trace of that turn */
};

/* It starts as zeroes. */
struct flags {
    struct flag slots[FLAG_SLOTS];
};

void flags_note(struct flags *flags, const uint64_t *trace, const uint64_t *end, unsigned writer,
                uint64_t turn);

/* The first flag that the trace reads early on and that `is_pending`, or NULL. */
const struct flag *flags_find(const struct flags *flags, const uint64_t *trace, const uint64_t *end,
                              bool (*is_pending)(const struct flag *));
