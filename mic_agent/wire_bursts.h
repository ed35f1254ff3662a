/* The messages of `record --indices`. Part of wire.h, so a change here changes the greeting too. */
#pragma once

#include <stdint.h>

enum { WIRE_BURST_LIMIT = 32 /* vectors */, WIRE_TRACER_LIMIT = 64 };

/* The registers of a gather or scatter. */
struct wire_operand {
    int8_t base, segment; /* words of the kernel's user_regs_struct, or WIRE_NONE */
    uint8_t index, mask;  /* register numbers */
    uint8_t has_opmask;   /* AVX-512; else the mask is a vector register */
};

/* Asks for consecutive executions of one instruction by one thread. */
struct wire_visit {
    uint64_t address;
    uint64_t code, code_mask;   /* the instruction's first bytes: another may be there by now */
    uint64_t data_address;      /* one whose pages are to be looked up, or 0 */
    uint64_t resident_limit_kb; /* no look-up in a process that has more in memory */
    uint32_t id;
    int32_t pid, tid, cpu;
    uint32_t delay_us, patience_us; /* when to begin, and how long to wait for the thread then */
    uint32_t skip, count;           /* executions to let pass, and to read after those */
    struct wire_operand operand;
};

enum wire_outcome {
    WIRE_OUTCOME_LOST, /* the tracer could not be started, or was killed */
    WIRE_OUTCOME_READ,
    WIRE_OUTCOME_MISSED, /* the thread had ended, or did not come by */
    WIRE_OUTCOME_TRACED, /* it has a tracer already */
    WIRE_OUTCOME_NO_SIGNAL,
    WIRE_OUTCOME_NO_BREAKPOINT,
    WIRE_OUTCOME_NO_PTRACE,
    WIRE_OUTCOME_COUNT
};

struct wire_burst {
    uint64_t cost_ns;            /* an estimate of the time that the thread lost */
    uint64_t begin_ns, end_ns;   /* by CLOCK_MONOTONIC: when each execution stopped the thread */
    uint64_t mapped_kb, huge_kb; /* in memory, of the mapping around the visit's data_address */
    uint64_t resident_kb;        /* of the process, if the look-up was made */
    uint32_t id, outcome;
    int32_t error, tid;
    uint32_t count, padding;
};

struct wire_vector {
    uint64_t base, segment;
    uint8_t index[64], mask[32];
};
