/* What a running thread leaves for the model to replay: for each run of instructions between two
 * branches, a word that points to its segment, then the addresses that its steps need. */
#pragma once

#include <stdint.h>

enum step_kind {
    STEP_READ,
    STEP_FETCH, /* of a line of code; the only step with no address in the trace */
    STEP_WRITE,
    STEP_MODIFY,
    STEP_PREFETCH_L1,
    STEP_PREFETCH_L2,
    /* These have an address for each lane. */
    STEP_GATHER,
    STEP_MASKED_READ,
    STEP_MASKED_WRITE,
};

struct step {
    uint64_t instruction; /* its address */
    uint8_t kind;
    uint8_t begun; /* instructions of the segment so far; 0 where this one began in the last */
    uint8_t lanes; /* its addresses in the trace */
    union {
        uint32_t size; /* bytes, of each lane if it has any */
        uint32_t line; /* for STEP_FETCH */
    };
};

/* The steps are followed by the addresses of the instructions. */
struct segment {
    uint16_t step_count, address_count;
    uint32_t instruction_count;
    struct step steps[];
};

static inline const uint64_t *segment_instructions(const struct segment *segment)
{
    return (const uint64_t *)(segment->steps + segment->step_count);
}

/* A masked-off lane has the address of this, which is none of the program's but can be read. */
extern const uint64_t trace_idle_lane;
