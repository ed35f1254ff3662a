/* A thread, as the model sees it. */
#pragma once

#include "mic_agent/model/sites.h"
#include "mic_agent/model/tlb.h"
#include "mic_agent/model/trace.h"

struct strand;

/* What the threads of a process share. It starts as zeroes, but for the first two members. */
struct machine {
    struct model_settings settings;
    void (*on_sample)(struct strand *strand, unsigned probe, uint64_t address);
    struct card card;
    struct tlb tlbs[MODEL_CORE_LIMIT];
    struct page_sizes page_sizes;
};

struct strand {
    const uint64_t *next, *end; /* the trace that has yet to be replayed */
    const uint64_t *foreseen;   /* how far ahead the replay has looked; NULL for a new trace */
    uint64_t clock;             /* in ns */
    struct machine *machine;
    struct core *core;
    unsigned index, seat; /* as in placement.h */
    bool counts_hits;

    uint64_t alarm; /* the count of instructions at which the sampler needs a call */
    uint64_t counts[COUNT_LIMIT];

    /* The sampler's */
    uint32_t watched; /* a bit for each probe that samples something other than instructions */
    uint64_t due[MODEL_PROBE_LIMIT];
    uint64_t random;
    uint64_t last_cause;
    uint32_t drifting; /* samples that land after the current segment: in all, and by distance */
    uint16_t drifts[MODEL_SKID_LIMIT][MODEL_PROBE_LIMIT];

    struct sites sites;
};

/* For a strand that is all zeroes. It needs a seat before it is replayed. */
void strand_start(struct strand *strand, struct machine *machine, unsigned index);
void strand_seat(struct strand *strand, unsigned seat);

/* Replays whole segments, until the trace ends or the clock reaches `until`. */
void strand_replay(struct strand *strand, uint64_t until);
