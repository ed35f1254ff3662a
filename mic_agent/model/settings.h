/* What the host asks of the model. */
#pragma once

#include <stdint.h>

#include "mic_agent/model/counts.h"

enum {
    MODEL_CORE_LIMIT = 62, /* the die has no more */
    MODEL_CORE_THREADS = 4,
    MODEL_THREAD_LIMIT = 1024, /* alive at once, in one process */
    MODEL_SKID_LIMIT = 16,
    MODEL_PROBE_LIMIT = 32,
};

enum { L1_SIZE = 32 << 10, L2_SIZE = 512 << 10 }; /* of each core */

enum model_placement { PLACEMENT_BALANCED, PLACEMENT_COMPACT, PLACEMENT_SCATTER };

/* An event to record. Its place among the probes is the host's number for it. */
struct model_probe {
    uint64_t period; /* 0 if it is only counted */
    uint32_t count;  /* enum model_count */
    uint32_t skids;
};

struct model_settings {
    uint32_t cores;
    uint32_t placement;
    uint32_t prefetches;
    uint32_t shortest_skid, longest_skid; /* in instructions */
    uint32_t probe_count;
    struct model_probe probes[MODEL_PROBE_LIMIT];
};
