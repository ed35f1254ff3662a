/* Pairs the source lines of one function in two builds, with no source to go by. Lines keep their
 * order and mostly their distances, and compile to much the same instructions. */
#pragma once

#include <stdint.h>

struct line_print {
    unsigned line;
    uint64_t features; /* a set: the sorts of instruction that it compiled to */
};

enum { LINE_UNMATCHED = -1 };

/* The lines must rise. For each of `before`, the index of its partner in `after`, or
 * LINE_UNMATCHED. Free with g_free. */
int32_t *line_match(const struct line_print *before, uint32_t before_count,
                    const struct line_print *after, uint32_t after_count);
