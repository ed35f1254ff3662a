/* Meanings follow libpfm4 and VTune's event list. The counter rules are those of the card's kernel
 * (perf_event_knc.c), but for the two CODE fills: it lets them use either counter, while VTune is
 * reported to keep every L2 event on counter 0. */
#include "events_knc/knc_table.h"

#include "events_knc/lookup.h"

/* Up to 16 lanes count in one cycle. */
enum { PERIOD_LANES = 10000019 };

#define EVENT(name_, counters_, scope_, cause_, period_, ...)                                      \
    {                                                                                              \
        .name = #name_, .counters = KNC_##counters_, .scope = SCOPE_##scope_,                      \
        .cause = CAUSE_##cause_, .period = PERIOD_##period_, .description = __VA_ARGS__            \
    }

const struct knc_event knc_events[] = {
    /* Core: data accesses. */
    EVENT(DATA_READ, EITHER_COUNTER, THREAD, READ, COMMON, "Data reads that completed at L1"),
    EVENT(DATA_WRITE, EITHER_COUNTER, THREAD, WRITE, COMMON,
          "Data writes that completed at L1, streaming stores included"),
    EVENT(DATA_READ_OR_WRITE, EITHER_COUNTER, THREAD, ACCESS, COMMON,
          "Data reads and writes, whether they hit L1 or not"),
    EVENT(DATA_READ_MISS, EITHER_COUNTER, THREAD, READ, MISS, "Data reads that missed L1"),
    EVENT(DATA_WRITE_MISS, EITHER_COUNTER, THREAD, WRITE, MISS, "Data writes that missed L1"),
    EVENT(DATA_READ_MISS_OR_WRITE_MISS, EITHER_COUNTER, THREAD, ACCESS, MISS,
          "Demand reads and writes that missed L1, unless a prefetch was fetching the line"),
    EVENT(DATA_CACHE_LINES_WRITTEN_BACK, EITHER_COUNTER, UNKNOWN, ANY, MISS,
          "Modified lines that left L1, for any reason"),
    EVENT(MEMORY_ACCESSES_IN_BOTH_PIPES, EITHER_COUNTER, THREAD, ACCESS, COMMON,
          "Data accesses that issued as a pair, one in each pipe",
          .alias = "MEMORY_ACCESS_BOTH_PIPES"),
    EVENT(BANK_CONFLICTS, EITHER_COUNTER, THREAD, ACCESS, MISS,
          "Accesses that collided on a cache bank"),
    EVENT(DATA_PAGE_WALK, EITHER_COUNTER, THREAD, ACCESS, MISS,
          "Data accesses that missed the first-level TLB"),
    EVENT(LONG_DATA_PAGE_WALK, EITHER_COUNTER, THREAD, ACCESS, RARE,
          "Data accesses that missed both TLB levels"),

    /* Core: instruction fetches. */
    EVENT(CODE_READ, EITHER_COUNTER, THREAD, CODE, COMMON, "Instruction fetches"),
    EVENT(CODE_CACHE_MISS, EITHER_COUNTER, THREAD, CODE, RARE,
          "Instruction fetches that missed the L1 code cache"),
    EVENT(CODE_PAGE_WALK, EITHER_COUNTER, THREAD, CODE, RARE,
          "Instruction fetches that missed the first-level TLB"),
    EVENT(LONG_CODE_PAGE_WALK, EITHER_COUNTER, THREAD, CODE, RARE,
          "Instruction fetches that missed both TLB levels"),

    /* Core: software prefetches. PF1 is vprefetch0, into L1; PF2 is vprefetch1, into L2. */
    EVENT(L1_DATA_PF1, EITHER_COUNTER, THREAD, PREFETCH, MISS,
          "Software prefetches into L1 (vprefetch0)"),
    EVENT(L1_DATA_PF1_MISS, EITHER_COUNTER, THREAD, PREFETCH, MISS,
          "Software prefetches into L1 that did not find the line there"),
    EVENT(L1_DATA_PF1_DROP, EITHER_COUNTER, THREAD, PREFETCH, MISS,
          "Software prefetches into L1 that were discarded, as when the line is on its way"),
    EVENT(L1_DATA_HIT_INFLIGHT_PF1, EITHER_COUNTER, THREAD, ACCESS, MISS,
          "Accesses to a line that some thread's prefetch into L1 was still fetching"),
    EVENT(L1_DATA_PF2, EITHER_COUNTER, THREAD, PREFETCH, MISS,
          "Software prefetches into L2 (vprefetch1) as issued, before the core drops any"),
    EVENT(L2_DATA_PF1_MISS, EITHER_COUNTER, THREAD, PREFETCH, RARE,
          "Software prefetches into L1 that missed L2 as well"),

    /* Core: the pipeline. */
    EVENT(CPU_CLK_UNHALTED, EITHER_COUNTER, CORE, ANY, CONSTANT,
          "Cycles in which any thread of the core was awake"),
    EVENT(INSTRUCTIONS_EXECUTED, EITHER_COUNTER, THREAD, ANY, CONSTANT,
          "Instructions, in both pipes"),
    EVENT(INSTRUCTIONS_EXECUTED_V_PIPE, EITHER_COUNTER, THREAD, ANY, COMMON,
          "Instructions that ran as the second of a pair"),
    EVENT(EXEC_STAGE_CYCLES, EITHER_COUNTER, THREAD, ANY, CONSTANT,
          "Cycles of work completed in the integer execution stage"),
    EVENT(FE_STALLED, EITHER_COUNTER, THREAD, ANY, CONSTANT,
          "Cycles in which the front end was held up or had nothing to issue"),
    EVENT(MICROCODE_CYCLES, EITHER_COUNTER, THREAD, ANY, COMMON,
          "Cycles spent in microcode, which stalls the core's other threads"),
    EVENT(BRANCHES, EITHER_COUNTER, THREAD, BRANCH, COMMON,
          "Jumps, calls, returns and software interrupts, taken or not"),
    EVENT(BRANCHES_MISPREDICTED, EITHER_COUNTER, THREAD, BRANCH, MISS,
          "Wrong branch predictions; a branch that missed the target buffer has none"),
    EVENT(PIPELINE_FLUSHES, EITHER_COUNTER, THREAD, ANY, MISS,
          "Pipeline restarts after unforeseen branches, exceptions and interrupts"),
    EVENT(PIPELINE_AGI_STALLS, EITHER_COUNTER, THREAD, ANY, MISS,
          "Waits for a register that an address needs, counted in each pipe"),
    EVENT(PIPELINE_SG_AGI_STALLS, EITHER_COUNTER, THREAD, GATHER, MISS,
          "Address-generation waits caused by gathers and scatters"),

    /* L2: fills. */
    EVENT(L2_DATA_READ_MISS_MEM_FILL, COUNTER_0, THREAD, READ, RARE,
          "Data reads that missed L2 and came from memory; may include promoted code reads"),
    EVENT(L2_DATA_READ_MISS_CACHE_FILL, COUNTER_0, THREAD, READ, RARE,
          "Data reads that missed L2 and came from another L2; may include promoted code reads"),
    EVENT(L2_DATA_WRITE_MISS_MEM_FILL, COUNTER_0, THREAD, WRITE, RARE,
          "Stores that missed L2 and got their line from memory"),
    EVENT(L2_DATA_WRITE_MISS_CACHE_FILL, COUNTER_0, THREAD, WRITE, RARE,
          "Stores that missed L2 and got their line from another L2"),
    EVENT(L2_CODE_READ_MISS_MEM_FILL, COUNTER_0, THREAD, CODE, RARE,
          "Code reads that missed L2 and came from memory; may include promoted data reads"),
    EVENT(L2_CODE_READ_MISS_CACHE_FILL, COUNTER_0, THREAD, CODE, RARE,
          "Code reads that missed L2 and came from another L2; may include promoted data reads"),

    /* L2: hits and misses. */
    EVENT(L2_READ_HIT_E, COUNTER_0, THREAD, READ, MISS,
          "Reads that found their line in L2, held exclusively"),
    EVENT(L2_READ_HIT_M, COUNTER_0, THREAD, READ, MISS,
          "Reads that found their line in L2, modified"),
    EVENT(L2_READ_HIT_S, COUNTER_0, THREAD, READ, MISS,
          "Reads that found their line in L2, shared"),
    EVENT(L2_READ_MISS, COUNTER_0, THREAD, READ, RARE,
          "Reads that missed L2; a prefetch and a demand read of one line count as two"),
    EVENT(L2_WRITE_HIT, COUNTER_0, THREAD, WRITE, MISS, "Writes that found their line in L2"),

    /* Known only from the kernel's list of constraints; their umask is taken to be the L2's. */
    EVENT(L2_STRONGLY_ORDERED_STREAMING_VSTORES_MISS, COUNTER_0, THREAD, WRITE, RARE,
          "Strongly ordered streaming vector stores that missed L2", .added_config = 0x10ce),
    EVENT(L2_WEAKLY_ORDERED_STREAMING_VSTORE_MISS, COUNTER_0, THREAD, WRITE, RARE,
          "Weakly ordered streaming vector stores that missed L2", .added_config = 0x10cf),

    /* L2: prefetches. */
    EVENT(L2_DATA_PF2, COUNTER_0, THREAD, PREFETCH, MISS,
          "Software prefetches into L2 (vprefetch1) that reached it"),
    EVENT(L2_DATA_PF2_DROP, COUNTER_0, THREAD, PREFETCH, RARE,
          "Software prefetches into L2 that it discarded"),
    EVENT(L2_DATA_PF2_MISS, COUNTER_0, THREAD, PREFETCH, RARE,
          "Software prefetches into L2 that missed it and were not discarded"),
    EVENT(L2_DATA_HIT_INFLIGHT_PF2, COUNTER_0, THREAD, ACCESS, RARE,
          "Accesses to a line that some thread's prefetch into L2 was still fetching"),
    EVENT(HWP_L2HIT, COUNTER_0, UNKNOWN, ACCESS, RARE,
          "Hardware prefetches whose line was already in L2", .added_config = 0x10c3),
    EVENT(HWP_L2MISS, COUNTER_0, UNKNOWN, ACCESS, RARE,
          "Hardware prefetches that missed L2 and fetched a line", .added_config = 0x10c4),

    /* L2: evictions and other cores' snoops. */
    EVENT(L2_VICTIM_REQ_WITH_DATA, COUNTER_0, UNKNOWN, ANY, RARE,
          "Evictions from L2 that had data to write back"),
    EVENT(SNP_HIT_L2, COUNTER_0, UNKNOWN, ANY, RARE, "Snoops that found their line in this L2"),
    EVENT(SNP_HITM_L2, COUNTER_0, UNKNOWN, ANY, RARE,
          "Snoops that found their line modified in this L2"),
    EVENT(SNP_HITM_BUNIT, COUNTER_0, UNKNOWN, ANY, RARE,
          "Snoops that found their line modified in the core's bus unit"),

    /* Vector unit. */
    EVENT(VPU_DATA_READ, EITHER_COUNTER, THREAD, READ, COMMON,
          "Vector reads, about one for each cache line touched"),
    EVENT(VPU_DATA_WRITE, EITHER_COUNTER, THREAD, WRITE, COMMON,
          "Vector writes, about one for each cache line touched"),
    EVENT(VPU_DATA_READ_MISS, EITHER_COUNTER, THREAD, READ, MISS, "Vector reads that missed L1"),
    EVENT(VPU_DATA_WRITE_MISS, EITHER_COUNTER, THREAD, WRITE, MISS, "Vector writes that missed L1"),
    EVENT(VPU_STALL_REG, EITHER_COUNTER, THREAD, ANY, COMMON,
          "Vector stalls on a dependency between registers"),
    EVENT(VPU_INSTRUCTIONS_EXECUTED, EITHER_COUNTER, THREAD, ANY, COMMON,
          "Vector instructions, with loads, stores, shuffles and mask operations"),
    EVENT(VPU_INSTRUCTIONS_EXECUTED_V_PIPE, EITHER_COUNTER, THREAD, ANY, COMMON,
          "Vector instructions that ran as the second of a pair"),
    EVENT(VPU_ELEMENTS_ACTIVE, EITHER_COUNTER, THREAD, ANY, LANES,
          "Lanes left on by the masks, summed over vector instructions"),
    {0},
};

const struct knc_event *knc_event_find(const char *name)
{
    for (const struct knc_event *row = knc_events; row->name; row++)
        if (g_ascii_strcasecmp(name, row->name) == 0 ||
            (row->alias && g_ascii_strcasecmp(name, row->alias) == 0))
            return row;
    return NULL;
}
