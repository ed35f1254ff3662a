/* A card's formulas are those of Intel's tuning guide and of likwid's groups. Unlike likwid's MEM
 * groups, they never take L1 misses for memory traffic. */
#include "events_knc/metrics.h"

static const struct metric of_card[] = {
    {"cpi_thread", "default cpi", "thread_cycles / INSTRUCTIONS_EXECUTED",
     "Cycles for each instruction, as a thread sees it", "cpi_thread > 4",
     "The threads spend much of their time waiting: --group misses tells for what."},
    {"cpi_core", "default cpi", "CPU_CLK_UNHALTED / INSTRUCTIONS_EXECUTED",
     "Cycles for each instruction of a core; 0.5 at best", "cpi_core > 1",
     "A core needs two to four busy threads to issue in every cycle.", .needs_cores = true},
    {"paired_share", "cpi", "INSTRUCTIONS_EXECUTED_V_PIPE / INSTRUCTIONS_EXECUTED",
     "Instructions that ran second in a pair; 50% at best", .form = AS_SHARE},
    {"pairing_ratio", "cpi", "paired_share / (1 - paired_share)",
     "Issues that held two instructions", .form = AS_SHARE},

    {"vector_intensity", "default vector", "VPU_ELEMENTS_ACTIVE / VPU_INSTRUCTIONS_EXECUTED",
     "Active lanes for each vector instruction", "vector_intensity < 8",
     "Full vectors give 8 for doubles and 16 for floats: look for scalar loops and sparse masks.",
     .is_verified = true},
    {"vector_fill_double", "vector", "vector_intensity / 8",
     "Lanes in use, if all of the data are doubles", .form = AS_SHARE},
    {"vector_paired_share", "vector",
     "VPU_INSTRUCTIONS_EXECUTED_V_PIPE / VPU_INSTRUCTIONS_EXECUTED",
     "Vector instructions that ran second in a pair", .form = AS_SHARE},
    {"vector_pairing_ratio", "vector", "vector_paired_share / (1 - vector_paired_share)",
     "Vector instructions in the V pipe, for each in the U pipe"},
    {"vector_stalls", "vector", "VPU_STALL_REG / VPU_INSTRUCTIONS_EXECUTED",
     "Waits for a register, for each vector instruction"},
    {"l1_compute_ratio", "vector", "VPU_ELEMENTS_ACTIVE / DATA_READ_OR_WRITE",
     "Lanes computed for each data access", "l1_compute_ratio < vector_intensity",
     "There are more accesses than vector instructions: keep more values in registers."},
    {"l2_compute_ratio", "vector", "VPU_ELEMENTS_ACTIVE / DATA_READ_MISS_OR_WRITE_MISS",
     "Lanes computed for each L1 miss", "l2_compute_ratio < 100 * l1_compute_ratio",
     "Little is computed from each line that reaches L1: block the loops."},

    {"write_share", "misses writes", "DATA_WRITE / (DATA_READ + DATA_WRITE)",
     "Data accesses that were writes", .form = AS_SHARE},
    {"l1_miss_ratio", "default l1", "DATA_READ_MISS_OR_WRITE_MISS / DATA_READ_OR_WRITE",
     "Data accesses that missed L1", .form = AS_SHARE},
    {"l1_read_miss_ratio", "misses reads l1", "DATA_READ_MISS / DATA_READ", "Reads that missed L1",
     .form = AS_SHARE},
    {"l1_write_miss_ratio", "misses writes l1", "DATA_WRITE_MISS / DATA_WRITE",
     "Writes that missed L1", .form = AS_SHARE},
    {"vector_read_miss_ratio", "l1", "VPU_DATA_READ_MISS / VPU_DATA_READ",
     "Vector reads that missed L1", .form = AS_SHARE},
    {"vector_write_miss_ratio", "l1", "VPU_DATA_WRITE_MISS / VPU_DATA_WRITE",
     "Vector writes that missed L1", .form = AS_SHARE},
    {"l1_misses", "l1", "DATA_READ_MISS_OR_WRITE_MISS + L1_DATA_HIT_INFLIGHT_PF1",
     "L1 misses, with those that caught up with a prefetch", .form = AS_COUNT},
    {"l1_hit_rate", "l1", "1 - l1_misses / DATA_READ_OR_WRITE",
     "Data accesses that found their line in L1", "l1_hit_rate < 0.95",
     "`micprof record --group l1` shows where they miss.", .form = AS_SHARE},
    {"latency_impact", "l1",
     "(thread_cycles - EXEC_STAGE_CYCLES - DATA_READ_OR_WRITE) / DATA_READ_MISS_OR_WRITE_MISS",
     "Cycles without work, for each L1 miss; a rough figure", "latency_impact > 145",
     "Most L1 misses seem to miss L2 too."},

    {"l2_read_misses", "default misses reads",
     "L2_DATA_READ_MISS_MEM_FILL + L2_DATA_READ_MISS_CACHE_FILL",
     "Reads that missed L2, whoever had the line", .form = AS_COUNT},
    {"l2_write_misses", "default misses writes",
     "L2_DATA_WRITE_MISS_MEM_FILL + L2_DATA_WRITE_MISS_CACHE_FILL",
     "Writes that missed L2, whoever had the line", .form = AS_COUNT},
    {"l2_read_miss_ratio", "misses reads", "l2_read_misses / DATA_READ", "Reads that missed L2",
     .form = AS_SHARE},
    {"l2_write_miss_ratio", "misses writes", "l2_write_misses / DATA_WRITE",
     "Writes that missed L2", .form = AS_SHARE},
    {"remote_share", "reads", "L2_DATA_READ_MISS_CACHE_FILL / l2_read_misses",
     "L2 read misses that another core's L2 served", .form = AS_SHARE},
    {"l2_requests_per_fill", "reads", "L2_READ_MISS / l2_read_misses",
     "Above 1 where a prefetch and a read ask for one line"},

    {"l1_tlb_miss_ratio", "tlb", "DATA_PAGE_WALK / DATA_READ_OR_WRITE",
     "Data accesses that missed the first TLB", "l1_tlb_miss_ratio > 1%", "Try 2 MiB pages.",
     .form = AS_SHARE},
    {"l2_tlb_miss_ratio", "tlb", "LONG_DATA_PAGE_WALK / DATA_READ_OR_WRITE",
     "Data accesses that missed both TLBs", "l2_tlb_miss_ratio > 0.1%",
     "The data in use span too many pages: block the loops, or try 2 MiB pages.", .form = AS_SHARE},
    {"tlb_misses_per_walk", "tlb", "DATA_PAGE_WALK / LONG_DATA_PAGE_WALK",
     "First TLB misses for each full miss; if high, try 2 MiB pages"},
    {"l1_tlb_miss_rate", "tlb", "DATA_PAGE_WALK / seconds", "Misses of the first TLB a second"},
    {"l2_tlb_miss_rate", "tlb", "LONG_DATA_PAGE_WALK / seconds", "Misses of both TLBs a second"},

    {"read_bytes", "bandwidth",
     "64 * (L2_DATA_READ_MISS_MEM_FILL + L2_DATA_WRITE_MISS_MEM_FILL + HWP_L2MISS)",
     "Bytes read from memory", .form = AS_COUNT},
    {"write_bytes", "bandwidth", "64 * (L2_VICTIM_REQ_WITH_DATA + SNP_HITM_L2)",
     "Bytes written to memory", .form = AS_COUNT},
    {"read_bandwidth", "bandwidth", "read_bytes / seconds / 1e9", "GB/s from memory"},
    {"write_bandwidth", "bandwidth", "write_bytes / seconds / 1e9", "GB/s to memory"},
    {"bandwidth", "bandwidth", "read_bandwidth + write_bandwidth",
     "GB/s both ways; STREAM exceeds 140", "bandwidth < 80",
     "If the loop is limited by memory, it is by the latency: prefetch, or use more threads."},

    {"code_miss_ratio", "code", "CODE_CACHE_MISS / CODE_READ", "Instruction fetches that missed L1",
     .form = AS_SHARE},
    {"code_mpki", "code", "1000 * CODE_CACHE_MISS / INSTRUCTIONS_EXECUTED",
     "L1 code misses for each 1,000 instructions"},
    {"l2_code_misses", "code", "L2_CODE_READ_MISS_MEM_FILL + L2_CODE_READ_MISS_CACHE_FILL",
     "Instruction fetches that missed L2", .form = AS_COUNT},
    {"front_end_stall_share", "code", "FE_STALLED / thread_cycles",
     "Cycles with nothing to issue; code misses cost no more", .form = AS_SHARE},
    {"promoted_ceiling", "fills promoted", "min(L2_DATA_READ_MISS_MEM_FILL, CODE_CACHE_MISS)",
     "At most so many read fills began as code fetches", .is_unmodelled = true, .form = AS_COUNT},

    {"gather_stall_share", "gather", "PIPELINE_SG_AGI_STALLS / thread_cycles",
     "Address waits of gathers and scatters, against cycles", .form = AS_SHARE},
    {"gather_part_of_stalls", "gather", "PIPELINE_SG_AGI_STALLS / PIPELINE_AGI_STALLS",
     "Address waits that gathers and scatters caused", .form = AS_SHARE},

    {"l1_prefetch_useful_share", "prefetch", "L1_DATA_PF1_MISS / L1_DATA_PF1",
     "Prefetches into L1 whose line was not there yet", .form = AS_SHARE},
    {"l1_prefetch_late_share", "prefetch", "L1_DATA_HIT_INFLIGHT_PF1 / L1_DATA_PF1_MISS",
     "Of those, the ones that an access caught up with", .form = AS_SHARE},
    {"l1_prefetch_drop_share", "prefetch", "L1_DATA_PF1_DROP / L1_DATA_PF1",
     "Prefetches into L1 that were discarded", .form = AS_SHARE},
    {"l2_prefetch_useful_share", "prefetch", "L2_DATA_PF2_MISS / L1_DATA_PF2",
     "Prefetches into L2 that fetched a line", .form = AS_SHARE},
    {"l2_prefetch_late_share", "prefetch", "L2_DATA_HIT_INFLIGHT_PF2 / L2_DATA_PF2_MISS",
     "Of those, the ones that an access caught up with", .form = AS_SHARE},
    {"hardware_prefetch_share", "prefetch",
     "HWP_L2MISS / (HWP_L2MISS + L2_DATA_READ_MISS_MEM_FILL)",
     "Lines read from memory that the hardware prefetched", .form = AS_SHARE},

    {"branch_miss_ratio", "branches", "BRANCHES_MISPREDICTED / BRANCHES",
     "Branches that were mispredicted", .form = AS_SHARE},
    {0},
};

static const struct metric of_others[] = {
    {"cpus_used", "default", "task-clock / 1e9 / seconds", "CPUs busy, on average"},
    {"switch_rate", "default", "context-switches / seconds", "Context switches a second"},
    {"migration_rate", "default", "cpu-migrations / seconds", "Migrations a second"},
    {"fault_rate", "default", "page-faults / seconds", "Page faults a second"},
    {"ghz", "default cpi", "cycles / task-clock", "Cycles in user mode for each ns on a CPU"},
    {"ipc", "default cpi", "instructions / cycles", "Instructions for each cycle"},
    {"cpi_thread", "cpi", "cycles / instructions", "Cycles for each instruction"},
    {"branch_miss_ratio", "default branches", "branch-misses / branches",
     "Branches that were mispredicted", .form = AS_SHARE},

    {"write_share", "misses writes", "L1-dcache-stores / (L1-dcache-loads + L1-dcache-stores)",
     "Data accesses that were writes", .form = AS_SHARE},
    {"l1_read_miss_ratio", "misses reads l1", "L1-dcache-load-misses / L1-dcache-loads",
     "Reads that missed L1", .form = AS_SHARE},
    {"l1_write_miss_ratio", "misses writes l1", "L1-dcache-store-misses / L1-dcache-stores",
     "Writes that missed L1", .form = AS_SHARE},
    {"llc_miss_ratio", "misses", "cache-misses / cache-references",
     "Accesses to the last cache level that missed it", .form = AS_SHARE},
    {"llc_read_miss_ratio", "misses reads", "LLC-load-misses / LLC-loads",
     "Reads of the last cache level that missed it", .form = AS_SHARE},
    {"llc_write_miss_ratio", "misses writes", "LLC-store-misses / LLC-stores",
     "Writes to the last cache level that missed it", .form = AS_SHARE},
    {"tlb_read_miss_ratio", "tlb", "dTLB-load-misses / dTLB-loads", "Reads that missed the TLB",
     .form = AS_SHARE},
    {"code_mpki", "code", "1000 * L1-icache-load-misses / instructions",
     "L1 code misses for each 1,000 instructions"},
    {"front_end_stall_share", "code", "stalled-cycles-frontend / cycles",
     "Cycles with nothing to issue; code misses cost no more", .form = AS_SHARE},
    {0},
};

const struct metric *metrics_of(const struct processor *processor)
{
    return processor_is_knc(processor) && processor->has_pmu ? of_card : of_others;
}

const struct metric *metric_find(const struct processor *processor, const char *name)
{
    for (const struct metric *metric = metrics_of(processor); metric->name; metric++)
        if (g_ascii_strcasecmp(name, metric->name) == 0)
            return metric;
    return NULL;
}

bool metric_is_in(const struct metric *metric, const char *group)
{
    g_auto(GStrv) groups = g_strsplit(metric->groups, " ", -1);
    g_autofree char *name = g_ascii_strdown(group, -1);
    return g_str_equal(name, METRICS_ALL) || g_strv_contains((const char **)groups, name);
}
