/* The one next step for a gather or scatter site. The rules are listed in docs/gathers.md. */
#pragma once

#include "host/gathers/gather_evidence.h"

enum advice_kind {
    ADVICE_NONE, /* for a binary that does not tell */
    ADVICE_LEAVE,
    ADVICE_MEASURE,
    ADVICE_REBALANCE,
    ADVICE_COMPACT,
    ADVICE_BROADCAST,
    ADVICE_LOAD,
    ADVICE_SOA,
    ADVICE_HUGE_PAGES,
    ADVICE_PREFETCH,
    ADVICE_REORDER,
    ADVICE_KIND_COUNT,
};

struct advice {
    enum advice_kind kind;
    const char *step; /* one sentence */
    char reason[256]; /* the evidence that decided */
};

/* `profile` is NULL for a binary alone. */
struct advice advice_for(const struct gather_evidence *evidence, const struct profile *profile);

/* NULL for ADVICE_NONE. */
const char *advice_name(enum advice_kind kind);
