/* What can be said of a vector without running the program: that it is a constant, or a constant
 * plus one unknown number in every lane. The second holds only for one lane size, which the caller
 * keeps. A scalar or a mask is a short vector.
 *
 * Lanes are taken not to wrap around between them, as indices into one array do not. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LANES_WORDS = 16, LANES_WORD_SIZE = 4, LANES_NO_PICK = 0xff };

/* All zeroes says nothing. */
struct lanes {
    uint32_t words[LANES_WORDS];
    uint16_t known; /* a bit for each word */
    bool is_exact;
};

enum lane_math {
    LANES_ADD,
    LANES_SUBTRACT,
    LANES_MULTIPLY,
    LANES_SHIFT_LEFT,
    LANES_SHIFT_RIGHT,
    LANES_SHIFT_SIGNED,
    LANES_BLEND_HALVES, /* the low half of the first, and the high half of the second */
    LANES_AND,
    LANES_OR,
    LANES_XOR,
};

/* Sizes are in bytes. A lane's is 4 or 8. */
struct lanes lanes_of_bytes(const void *bytes, unsigned size);
struct lanes lanes_repeat(uint64_t value, unsigned size);

bool lanes_knows(const struct lanes *value, unsigned size, unsigned lane);

/* With its sign extended. */
int64_t lanes_get(const struct lanes *value, unsigned size, unsigned lane);

/* How far one lane's number lies above another's. */
int64_t lanes_distance(const struct lanes *value, unsigned size, unsigned lane, unsigned from);

/* Word i of the result is word picks[i]. Copies of one lane are equal, whatever it holds. */
struct lanes lanes_pick(const struct lanes *value, unsigned size, const uint8_t *picks);

/* The words that either knows, where no word is known to both. */
struct lanes lanes_unite(const struct lanes *a, const struct lanes *b);

struct lanes lanes_apply(enum lane_math math, unsigned size, const struct lanes *a,
                         const struct lanes *b);

/* Elements of `from` bytes, `step` bytes apart, as lanes of `to` bytes. */
struct lanes lanes_resize(const struct lanes *value, unsigned from, unsigned step, unsigned to,
                          bool is_signed);

/* Weakens `value` until it is true of `other` as well. Returns whether it changed. */
bool lanes_join(struct lanes *value, const struct lanes *other, unsigned size);
