/* The changes that `micprof gathers` advises, under the names that it gives them. */
#pragma once

enum mend {
    MEND_NONE,
    MEND_BROADCAST,
    MEND_LOAD,
    MEND_SOA,
    MEND_COMPACT,
    MEND_PREFETCH,
    MEND_REORDER,
    MEND_REBALANCE,
    MEND_COUNT,
};

#define MEND_BIT(name) (1U << MEND_##name)
