/* A loop over a footprint, as a word of the command line names it: LOOP:BYTES[:LINES]. */
#pragma once

#include "kernels/card/calibrate/loops.h"

struct exercise {
    struct walk walk;
    const struct loop *loop;
    uint64_t bytes, gathered_lines;
    char *mapping;
};

/* Exits on a mistake. */
void exercise_parse(struct exercise *exercise, const char *word);

/* Whether this processor has its instructions. */
bool exercise_can_run(const struct exercise *exercise);

/* Whether another core writes every line before each pass. */
bool exercise_is_remote(const struct exercise *exercise);

/* Takes fresh memory, and touches all of it. */
void exercise_begin(struct exercise *exercise);
void exercise_run(struct exercise *exercise, uint64_t steps);
void exercise_end(struct exercise *exercise);

/* These two are for an exercise that has begun. */
static inline uint64_t exercise_lines(const struct exercise *exercise)
{
    return exercise->bytes / exercise->walk.stride;
}

/* Reads every line in order, which fills a cache far sooner than a chain does. */
void exercise_refresh(const struct exercise *exercise);
