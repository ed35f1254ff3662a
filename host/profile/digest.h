/* What a portion of a capture's samples adds up to. Threads, CPUs and images have the numbers of
 * the portion's own input. */
#pragma once

#include "host/base/id_set.h"
#include "host/capture/scan.h"
#include "host/profile/tally.h"

struct digest_plan {
    const struct id_set *tids, *cpus; /* the filters; NULL for all */
    uint64_t first_tick, tick_count;  /* likewise, from the start of the run */
    bool limits_time;
    uint64_t bin_ticks;
    uint32_t bin_count; /* 1 if time is not divided */
    double scale;       /* of each weight */

    /* What the cells tell apart, besides locations, main threads and what the filters keep */
    bool cells_by_thread, cells_by_cpu, cells_by_core, cells_by_bin;
};

/* The samples of one thread on one CPU, in one time bin, that the filters all keep or all pass
 * over.
 */
struct stretch {
    int32_t tid, cpu;
    uint32_t bin;
    bool is_main, is_kept;
    bool is_sampled; /* else it is only a pool */
    struct tally all, working;
    int32_t core;  /* left to whoever merges the CPUs */
    uint32_t pool; /* the stretch that its cells name: like it in all that they tell apart */
};

struct digest_cell {
    uint64_t location;
    struct tally tally;
    uint32_t pool;
};

struct digest {
    struct numbering stretches; /* struct stretch */
    struct digest_cell *cells;
    size_t cell_count;
};

/* Thread-safe, for different portions. */
struct digest *digest_new(struct portion *portion, const struct digest_plan *plan);

/* Of a table's struct capture_sum. They have no time, thread or CPU, so no filter applies. */
struct digest *digest_of_sums(const GArray *sums);
void digest_free(struct digest *digest);
