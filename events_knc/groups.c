#include "events_knc/groups.h"

#include "events_knc/lookup.h"

static const struct event_group groups[] = {
    {"fills", "Data reads filled from memory, with code misses counted to bound the promoted ones",
     "L2_DATA_READ_MISS_MEM_FILL", "CODE_CACHE_MISS"},
    {"promoted", "Data reads filled from memory, and where the code misses fall",
     "L2_DATA_READ_MISS_MEM_FILL,CODE_CACHE_MISS", NULL},
    {"code", "Code reads filled from memory and from other cores",
     "L2_CODE_READ_MISS_MEM_FILL,L2_CODE_READ_MISS_CACHE_FILL", NULL},
    {"reads", "Data reads filled from memory and from other cores",
     "L2_DATA_READ_MISS_MEM_FILL,L2_DATA_READ_MISS_CACHE_FILL", NULL},
    {"writes", "Stores filled from memory and from other cores",
     "L2_DATA_WRITE_MISS_MEM_FILL,L2_DATA_WRITE_MISS_CACHE_FILL", NULL},
    {"misses", "Reads and writes, and how many of each missed L1 and L2",
     "DATA_READ,DATA_READ_MISS,DATA_WRITE,DATA_WRITE_MISS,L2_DATA_READ_MISS_MEM_FILL,"
     "L2_DATA_READ_MISS_CACHE_FILL,L2_DATA_WRITE_MISS_MEM_FILL,L2_DATA_WRITE_MISS_CACHE_FILL",
     NULL},
    {"l1", "L1 misses and all data accesses", "DATA_READ_MISS_OR_WRITE_MISS,DATA_READ_OR_WRITE",
     NULL},
    {"tlb", "Data accesses that missed one TLB level, and both",
     "DATA_PAGE_WALK,LONG_DATA_PAGE_WALK", NULL},
    {"prefetch", "Software prefetches that missed L2, and accesses that caught up with one",
     "L2_DATA_PF2_MISS,L2_DATA_PF1_MISS,L2_DATA_HIT_INFLIGHT_PF2,L1_DATA_HIT_INFLIGHT_PF1", NULL},
    {"gather", "Data reads filled from memory, and the stalls of gathers and scatters",
     "L2_DATA_READ_MISS_MEM_FILL,PIPELINE_SG_AGI_STALLS", NULL},
    {"vector", "Vector instructions and their active lanes",
     "VPU_INSTRUCTIONS_EXECUTED,VPU_ELEMENTS_ACTIVE", NULL},
    {"cpi", "Cycles and instructions", "CPU_CLK_UNHALTED,INSTRUCTIONS_EXECUTED", NULL},
    {"branches", "Mispredicted branches and all branches", "BRANCHES_MISPREDICTED,BRANCHES", NULL},
    {"bandwidth", "Lines read from memory and written to it",
     "L2_DATA_READ_MISS_MEM_FILL,L2_DATA_WRITE_MISS_MEM_FILL,HWP_L2MISS,L2_VICTIM_REQ_WITH_DATA,"
     "SNP_HITM_L2",
     NULL},
    {0},
};

/* Where the figures of likwid's groups are. Its CPI, TLB and VECTOR have those names here too. */
static const struct {
    const char *likwid, *own;
} aliases[] = {
    {"CACHE", "vector"},
    {"COMPUTE_TO_DATA_RATIO", "vector"},
    {"MEM", "bandwidth"},
    {"MEM1", "bandwidth"},
    {"MEM2", "bandwidth"},
    {"MEM3", "bandwidth"},
    {"MEM4", "bandwidth"},
    {"MEM5", "bandwidth"},
    {"MEM6", "reads"},
    {"MEM_READ", "bandwidth"},
    {"MEM_WRITE", "bandwidth"},
    {"PAIRING", "cpi"},
    {"READ_MISS_RATIO", "l1"},
    {"TLB_L1", "tlb"},
    {"TLB_L2", "tlb"},
    {"VECTOR2", "vector"},
    {"VPU_FILL_RATIO_DBL", "vector"},
    {"VPU_PAIRING", "vector"},
    {"VPU_READ_MISS_RATIO", "l1"},
    {"VPU_WRITE_MISS_RATIO", "l1"},
    {"WRITE_MISS_RATIO", "l1"},
};

const struct event_group *event_groups(void)
{
    return groups;
}

const struct event_group *event_group_find(const char *name, GError **error)
{
    if (strchr(name, ','))
        return event_fail(error, "only one group can be sampled at a time, not '%s'", name);
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_ascii_strcasecmp(name, aliases[i].likwid) == 0)
            name = aliases[i].own;
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct event_group *group = groups; group->name; group++) {
        if (g_ascii_strcasecmp(name, group->name) == 0)
            return group;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", group->name);
    }
    return event_fail(error, "unknown group '%s'; the groups are %s", name, known->str);
}
