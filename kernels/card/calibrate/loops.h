/* Loops whose accesses are known. One step makes one access, unless it says otherwise. The host's
 * table of answers (host/calibrate/answers.c) counts on their exact instructions. */
#pragma once

#include <stdbool.h>

#include "kernels/card/pass.h"

enum { LINE_BYTES = 64, UNROLLED_STEPS = 16 };

/* The memory that a loop walks over, and how far it has come. */
struct walk {
    struct lanes indices; /* of a gather */
    char *base;
    uint64_t stride; /* between the lines of a chain or of loop_write */
    uint64_t mask;   /* of offsets, for the loops that compute theirs */
    uint64_t at;     /* an offset, or an address in a chain */
};

/* `steps` is a multiple of UNROLLED_STEPS, and not 0. */
typedef void loop_function(struct walk *walk, uint64_t steps);

/* 5x + 1 visits every line of a power of two once, with no stride for a prefetcher to follow. */
static inline uint64_t walk_next(uint64_t at, uint64_t mask)
{
    return (5 * at + LINE_BYTES) & mask;
}

/* Each line holds the address of the next, in random order. */
void loop_link_data(struct walk *walk, uint64_t lines);
loop_function loop_read;

/* Follows the same chain with locked writes, so that each waits until it owns its line. */
loop_function loop_update;

/* Each line holds a jump to the next, in random order. */
void loop_link_code(struct walk *walk, uint64_t lines);
loop_function loop_code;

/* Writes the second word of a line, so that a chain survives it. */
loop_function loop_write;

/* Reads lines in rising order. */
loop_function loop_stream;

/* The lone loops keep other accesses, and the first reader, beyond the reach of a skid. The long
 * tail also lets a prefetch finish, so that none is dropped. */
#define LOOP_PAD(pairs)                                                                            \
    __asm__ volatile(".rept " #pairs "\n add $1, %%r10\n add $1, %%r11\n .endr" ::: "r10", "r11")
#define LOOP_LONE(walk, steps, line, access, reader)                                               \
    do {                                                                                           \
        char *base = (walk)->base;                                                                 \
        uint64_t at = (walk)->at, mask = (walk)->mask;                                             \
        for (; (steps); (steps)--, at = walk_next(at, mask)) {                                     \
            const char *(line) = base + at;                                                        \
            access;                                                                                \
            LOOP_PAD(8);                                                                           \
            reader;                                                                                \
            LOOP_PAD(24);                                                                          \
        }                                                                                          \
        (walk)->at = at;                                                                           \
    } while (0)

loop_function loop_lone_load;

/* The rest have a form for each machine, and may run only where this is true. */
bool loop_has_vectors(void);

/* A step gathers 16 lanes. No gather waits for another. */
loop_function loop_gather;

/* A step loads a whole line, adds to it and stores it. */
loop_function loop_vector;

loop_function loop_lone_gather, loop_lone_prefetch, loop_lone_prefetch_l2;
