/* What each process had mapped, at any time. Changes may be added in any order. */
#pragma once

#include <stdint.h>

#include "host/base/cleanup.h"

struct mapping {
    uint64_t start, size, offset;
    void *file; /* the caller's */
};

struct address_spaces;

struct address_spaces *address_spaces_new(void);
void address_spaces_free(struct address_spaces *spaces);
DEFINE_AUTO(address_spaces)

void address_spaces_map(struct address_spaces *spaces, int32_t pid, uint64_t time,
                        const struct mapping *mapping);
void address_spaces_fork(struct address_spaces *spaces, int32_t pid, uint64_t time, int32_t parent);
void address_spaces_exec(struct address_spaces *spaces, int32_t pid, uint64_t time);

/* NULL if nothing was mapped there. The result lasts until the next change. */
const struct mapping *address_spaces_find(struct address_spaces *spaces, int32_t pid, uint64_t time,
                                          uint64_t address);
