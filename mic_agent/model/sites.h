/* The index statistics of one thread's gathers. */
#pragma once

#include "mic_agent/model/tlb.h"
#include "mic_agent/model/trace.h"
#include "mic_agent/shape/shape.h"

enum { SITE_BUCKETS = 64 };

struct site {
    uint64_t instruction;
    struct site *next;
    struct shape shape;
    struct shape_trail trail;
};

/* It starts as zeroes. */
struct sites {
    struct site *buckets[SITE_BUCKETS];
};

/* Adds an execution. Returns the lines that it touches, or NULL if no lane is active. */
const struct shape_lines *sites_add(struct sites *sites, const struct step *step,
                                    const uint64_t *addresses, const struct page_sizes *sizes);

/* Visits each site that has run since the last call, and zeroes its shape. */
void sites_drain(struct sites *sites, void (*visit)(const struct site *, void *), void *context);

void sites_clear(struct sites *sites);
