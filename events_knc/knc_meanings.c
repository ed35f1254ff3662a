/* The facts are from libpfm4's table, VTune's event list and help, and the card's kernel. Where
 * none of them says, the answer is unknown. The hardware prefetcher works in L2 alone, so no event
 * of L1 sees it. */
#include "events_knc/knc_meanings.h"

#include <glib.h>

#define A0_READS "The A0 stepping counts software prefetches as reads."
#define PROMOTED_CODE                                                                              \
    "It may include a promoted miss, one that began as a code fetch. No event counts those; "      \
    "report bounds them by CODE_CACHE_MISS."
#define PROMOTED_DATA                                                                              \
    "It may include a promoted miss, one that began as a data read. The kernel lets it use "       \
    "counter 1, which VTune is reported to forbid; micprof keeps it on counter 0."
#define ONLY_IN_KERNEL "It is known only from the kernel's source, and its unit mask is assumed."
#define BY_STATE                                                                                   \
    "L2_READ_HIT_E, _M and _S split the hits by the line's state; their sum is all hits, and "     \
    "L2_READ_MISS the rest."
#define SNOOPED                                                                                    \
    "It counts in the core that is asked, while the _CACHE_FILL events count in the one that "     \
    "asks. "

/* The letters: demand reads, software prefetches, hardware prefetches, code fetches, writes. */
static const struct knc_meaning meanings[] = {
    {"DATA_READ", "ynnnn", "It counts hits and misses alike; DATA_READ_MISS is the misses.",
     A0_READS " VTune's list says that it counts L1 hits, prefetches included."},
    {"DATA_WRITE", "nnnny", "It counts hits and misses alike; DATA_WRITE_MISS is the misses."},
    {"DATA_READ_OR_WRITE", "ynnny", "It is DATA_READ and DATA_WRITE on one counter.", A0_READS},
    {"DATA_READ_MISS", "ynnnn",
     "It is about L1, so most of these may hit L2. L2_READ_MISS counts those that go further, "
     "and L1_DATA_PF1_MISS the prefetches that it leaves out.",
     "The sources disagree: libpfm4 says that it leaves prefetches out, and VTune's list that it "
     "takes them in. calibrate tells which."},
    {"DATA_WRITE_MISS", "nnnny",
     "It is about L1. The write misses of L2 are L2_DATA_WRITE_MISS_MEM_FILL plus "
     "L2_DATA_WRITE_MISS_CACHE_FILL."},
    {"DATA_READ_MISS_OR_WRITE_MISS", "snnns",
     "It is DATA_READ_MISS and DATA_WRITE_MISS on one counter, and perf's cache-misses: L1, not "
     "L2. An access to a line that a prefetch is still fetching counts in "
     "L1_DATA_HIT_INFLIGHT_PF1 instead.",
     .is_scope_published = true},
    {"DATA_CACHE_LINES_WRITTEN_BACK", NULL,
     "These lines go from L1 to L2; L2_VICTIM_REQ_WITH_DATA counts those that leave L2."},
    {"MEMORY_ACCESSES_IN_BOTH_PIPES", "yunny", "It is the paired part of DATA_READ_OR_WRITE."},
    {"BANK_CONFLICTS", NULL, "A conflict is a delay within L1, and no miss."},
    {"DATA_PAGE_WALK", "yunny",
     "It includes LONG_DATA_PAGE_WALK, the walks that missed the second TLB as well.",
     .is_scope_published = true},
    {"LONG_DATA_PAGE_WALK", "yunny", "It is the part of DATA_PAGE_WALK that missed both TLBs."},

    {"CODE_READ", "nnnyn", "It counts hits and misses alike; CODE_CACHE_MISS is the misses."},
    {"CODE_CACHE_MISS", "nnnyn",
     "It is about L1, so most of these may hit L2; the two L2_CODE_READ_MISS fills count those "
     "that do not. FE_STALLED holds the cycles that they cost, among others."},
    {"CODE_PAGE_WALK", "nnnyn", "It includes LONG_CODE_PAGE_WALK."},
    {"LONG_CODE_PAGE_WALK", "nnnyn", "It is the part of CODE_PAGE_WALK that missed both TLBs."},

    {"L1_DATA_PF1", "nsnnn",
     "PF1 is vprefetch0; vprefetch1 is L1_DATA_PF2. L1_DATA_PF1_MISS and L1_DATA_PF1_DROP are "
     "parts of it."},
    {"L1_DATA_PF1_MISS", "nsnnn",
     "It leaves out those in L1_DATA_PF1_DROP. L2_DATA_PF1_MISS counts those that miss L2 too."},
    {"L1_DATA_PF1_DROP", "nsnnn", "A dropped prefetch is not in L1_DATA_PF1_MISS."},
    {"L1_DATA_HIT_INFLIGHT_PF1", "yunny",
     "These are the late prefetches that DATA_READ_MISS_OR_WRITE_MISS leaves out: add the two "
     "for all accesses that had to wait."},
    {"L1_DATA_PF2", "nsnnn",
     "PF2 is vprefetch1. L2_DATA_PF2 counts the same prefetches, less those that the core drops."},
    {"L2_DATA_PF1_MISS", "nsnnn",
     "It is the part of L1_DATA_PF1_MISS that goes past L2. Despite its name it runs on either "
     "counter, so it can be counted beside a fill event."},

    {"CPU_CLK_UNHALTED", NULL,
     "It runs while any thread of the core is awake, stalled or not; EXEC_STAGE_CYCLES counts "
     "one thread's work.",
     "All four threads read the same count, so a sum over threads is up to four times too high.",
     .is_scope_published = true},
    {"INSTRUCTIONS_EXECUTED", NULL,
     "It includes INSTRUCTIONS_EXECUTED_V_PIPE, so it can rise by two in a cycle."},
    {"INSTRUCTIONS_EXECUTED_V_PIPE", NULL, "It is the part of INSTRUCTIONS_EXECUTED that paired."},
    {"EXEC_STAGE_CYCLES", NULL,
     "Unlike CPU_CLK_UNHALTED it leaves out stalls. A vector or floating-point instruction counts "
     "only for its time in the integer stage."},
    {"FE_STALLED", NULL,
     "It holds the waits after CODE_CACHE_MISS, but also those behind any instruction of several "
     "cycles."},
    {"MICROCODE_CYCLES", NULL,
     "Unlike FE_STALLED, these cycles are lost to the other threads too."},
    {"BRANCHES", NULL, "BRANCHES_MISPREDICTED is a part of it."},
    {"BRANCHES_MISPREDICTED", NULL,
     "PIPELINE_FLUSHES also counts the taken branches that had no prediction.",
     "It leaves out misses of the branch target buffer, so it understates what branches cost."},
    {"PIPELINE_FLUSHES", NULL,
     "Besides BRANCHES_MISPREDICTED it counts taken branches that missed the target buffer."},
    {"PIPELINE_AGI_STALLS", NULL, "PIPELINE_SG_AGI_STALLS counts those of gathers and scatters.",
     "A stall of both pipes in one cycle counts twice."},
    {"PIPELINE_SG_AGI_STALLS", NULL,
     "It is the only event that is specific to gathers and scatters, and says nothing of their "
     "misses. PIPELINE_AGI_STALLS is the general one."},

    {"L2_DATA_READ_MISS_MEM_FILL", "yynsn",
     "A line that another core holds counts in L2_DATA_READ_MISS_CACHE_FILL instead, and one that "
     "the hardware prefetched in HWP_L2MISS. L2_READ_MISS counts requests rather than lines, so "
     "it is not the sum of the two fills.",
     PROMOTED_CODE},
    {"L2_DATA_READ_MISS_CACHE_FILL", "yynsn",
     "A line that no other core holds counts in L2_DATA_READ_MISS_MEM_FILL instead. Many of these "
     "mean that cores share data.",
     PROMOTED_CODE},
    {"L2_DATA_WRITE_MISS_MEM_FILL", "nunny",
     "It counts lines that are read so as to be written; L2_VICTIM_REQ_WITH_DATA counts them when "
     "they go back. With L2_DATA_WRITE_MISS_CACHE_FILL it gives the write misses of L2."},
    {"L2_DATA_WRITE_MISS_CACHE_FILL", "nunny",
     "A line that no other core holds counts in L2_DATA_WRITE_MISS_MEM_FILL instead. Many of "
     "these mean that cores write to the same lines."},
    {"L2_CODE_READ_MISS_MEM_FILL", "snuyn",
     "It is the part of CODE_CACHE_MISS that goes to memory. It is neither the promoted part of "
     "L2_DATA_READ_MISS_MEM_FILL nor a bound on it.",
     PROMOTED_DATA},
    {"L2_CODE_READ_MISS_CACHE_FILL", "snuyn",
     "Code that no other core holds counts in L2_CODE_READ_MISS_MEM_FILL instead.", PROMOTED_DATA},

    {"L2_READ_HIT_E", "ynuun", BY_STATE, "The A0 stepping may count prefetches too."},
    {"L2_READ_HIT_M", "yuuun", BY_STATE},
    {"L2_READ_HIT_S", "yuuun", BY_STATE},
    {"L2_READ_MISS", "yyuun",
     "It counts requests, wherever the line comes from; L2_DATA_READ_MISS_MEM_FILL and "
     "L2_DATA_READ_MISS_CACHE_FILL count lines by their source. It is perf's LLC-load-misses.",
     "A prefetch and a demand read of one line count as two, so with late prefetches it is up to "
     "twice the lines that were fetched."},
    {"L2_WRITE_HIT", "nunny",
     "The misses are L2_DATA_WRITE_MISS_MEM_FILL and L2_DATA_WRITE_MISS_CACHE_FILL.",
     "The A0 stepping may count too few."},
    {"L2_STRONGLY_ORDERED_STREAMING_VSTORES_MISS", "nnnns",
     "L2_WEAKLY_ORDERED_STREAMING_VSTORE_MISS counts the other kind of streaming store.",
     ONLY_IN_KERNEL},
    {"L2_WEAKLY_ORDERED_STREAMING_VSTORE_MISS", "nnnns",
     "L2_STRONGLY_ORDERED_STREAMING_VSTORES_MISS counts the other kind of streaming store.",
     ONLY_IN_KERNEL},

    {"L2_DATA_PF2", "nsnnn",
     "PF2 is vprefetch1. It is L1_DATA_PF2 less those that the core drops; L2_DATA_PF2_MISS and "
     "L2_DATA_PF2_DROP are parts of it.",
     "The A0 stepping counts only those that hit."},
    {"L2_DATA_PF2_DROP", "nsnnn", "A dropped prefetch is not in L2_DATA_PF2_MISS."},
    {"L2_DATA_PF2_MISS", "nsnnn",
     "These are the vprefetch1 that fetched a line; L2_DATA_PF1_MISS is the same for vprefetch0."},
    {"L2_DATA_HIT_INFLIGHT_PF2", "yuuny",
     "It shows that vprefetch1 came late, as L1_DATA_HIT_INFLIGHT_PF1 does for vprefetch0."},
    {"HWP_L2HIT", "nnynn", "These prefetches moved no line; HWP_L2MISS counts those that did.",
     "libpfm4 lacks it; its code is from likwid and the kernel."},
    {"HWP_L2MISS", "nnynn",
     "The fill events leave these lines out, so add it to them for all that was read.",
     "libpfm4 lacks it; its code is from likwid and the kernel."},

    {"L2_VICTIM_REQ_WITH_DATA", NULL,
     "With SNP_HITM_L2 it gives the lines written to memory. DATA_CACHE_LINES_WRITTEN_BACK is "
     "about L1."},
    {"SNP_HIT_L2", NULL, SNOOPED "SNP_HITM_L2 is for modified lines."},
    {"SNP_HITM_L2", NULL,
     SNOOPED "With L2_VICTIM_REQ_WITH_DATA it gives the lines written to memory."},
    {"SNP_HITM_BUNIT", NULL, SNOOPED "SNP_HITM_L2 is for lines found in L2 itself."},

    {"VPU_DATA_READ", "sunnn",
     "Unlike DATA_READ it leaves out scalar reads, and an access counts once for each line."},
    {"VPU_DATA_WRITE", "nnnns",
     "Unlike DATA_WRITE it leaves out scalar writes, and an access counts once for each line."},
    {"VPU_DATA_READ_MISS", "sunnn", "Unlike DATA_READ_MISS it leaves out scalar reads."},
    {"VPU_DATA_WRITE_MISS", "nnnns", "Unlike DATA_WRITE_MISS it leaves out scalar writes."},
    {"VPU_STALL_REG", NULL, "It counts stalls, not cycles as FE_STALLED does."},
    {"VPU_INSTRUCTIONS_EXECUTED", NULL,
     "It includes VPU_INSTRUCTIONS_EXECUTED_V_PIPE, and is no count of arithmetic.",
     .is_scope_published = true},
    {"VPU_INSTRUCTIONS_EXECUTED_V_PIPE", NULL,
     "It is the part of VPU_INSTRUCTIONS_EXECUTED that paired."},
    {"VPU_ELEMENTS_ACTIVE", NULL,
     "Over VPU_INSTRUCTIONS_EXECUTED it gives the vectorisation intensity. It is no count of "
     "arithmetic.",
     "Users have seen more than 8 lanes an instruction in double precision."},
};

const struct knc_meaning *knc_meaning_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (g_str_equal(name, meanings[i].name))
            return &meanings[i];
    return NULL;
}

const char *knc_meaning_takes(const struct knc_meaning *meaning, enum traffic traffic)
{
    if (!meaning->takes)
        return NULL;
    char letter = meaning->takes[traffic];
    return letter == 'y' ? "yes" : letter == 'n' ? "no" : letter == 's' ? "some" : "unknown";
}
