/* Intel's models and codes follow its perfmon event files, from which perf's are made. AMD's follow
 * perf's files, libpfm4 and, for the first Zen, likwid. */
#include "events_knc/cores.h"

#include <string.h>

#define INTEL_FILL(name, config, precise, what)                                                    \
    {                                                                                              \
        name, config, precise, CAUSE_READ, "Loads that " what                                      \
    }

static const struct fill_event nehalem =
    INTEL_FILL("MEM_LOAD_RETIRED.LLC_MISS", 0x10cb, true, "missed L3");
static const struct fill_event sandy_bridge =
    INTEL_FILL("MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS", 0x02d4, true, "missed L3");
static const struct fill_event sandy_bridge_ep =
    INTEL_FILL("MEM_LOAD_UOPS_RETIRED.LLC_MISS", 0x20d1, false, "missed L3");
static const struct fill_event ivy_bridge =
    INTEL_FILL("MEM_LOAD_UOPS_RETIRED.LLC_MISS", 0x20d1, true, "missed L3");
static const struct fill_event haswell =
    INTEL_FILL("MEM_LOAD_UOPS_RETIRED.L3_MISS", 0x20d1, true, "missed L3");
static const struct fill_event skylake =
    INTEL_FILL("MEM_LOAD_RETIRED.L3_MISS", 0x20d1, true, "missed L3");
static const struct fill_event silvermont =
    INTEL_FILL("MEM_UOPS_RETIRED.L2_MISS_LOADS", 0x0404, true, "missed L2");
static const struct fill_event goldmont =
    INTEL_FILL("MEM_LOAD_UOPS_RETIRED.DRAM_HIT", 0x80d1, true, "came from memory");
static const struct fill_event crestmont =
    INTEL_FILL("MEM_LOAD_UOPS_MISC_RETIRED.LOCAL_DRAM", 0x02d4, true, "came from memory");
static const struct fill_event sierra_forest =
    INTEL_FILL("MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM", 0x01d3, true, "came from local memory");

/* The masks for near and far memory together, which perf names from Zen 6 on. Stores count too. */
#define AMD_FILL(name)                                                                             \
    {                                                                                              \
        name ".dram_io_all", 0x4843, false, CAUSE_ACCESS, "Demand accesses filled from memory"     \
    }

static const struct fill_event zen = AMD_FILL("ls_refills_from_sys");
static const struct fill_event zen3 = AMD_FILL("ls_dmnd_fills_from_sys");

/* Family 6. */
static const struct intel_processor {
    uint8_t models[8];
    struct core_design main;  /* the only cores, or the big ones */
    struct core_design small; /* of a hybrid */
} intel_processors[] = {
    {{0x1a, 0x1e, 0x1f}, .main = {"nhm", &nehalem}},
    {{0x2e}, .main = {"nhm_ex", &nehalem}},
    {{0x25}, .main = {"wsm", &nehalem}},
    {{0x2c, 0x2f}, .main = {"wsm_dp", &nehalem}},
    {{0x2a}, .main = {"snb", &sandy_bridge}},
    {{0x2d}, .main = {"snb_ep", &sandy_bridge_ep}},
    {{0x3a}, .main = {"ivb", &ivy_bridge}},
    {{0x3e}, .main = {"ivb_ep", &ivy_bridge}},
    {{0x3c, 0x45, 0x46}, .main = {"hsw", &haswell}},
    {{0x3f}, .main = {"hsw_ep", &haswell}},
    {{0x3d, 0x47}, .main = {"bdw", &haswell}},
    {{0x4f, 0x56}, .main = {"bdw_ep", &haswell}},
    {{0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}, .main = {"skl", &skylake}},
    {{0x55}, .main = {"skx", &skylake}},
    {{0x7d, 0x7e, 0x8c, 0x8d, 0xa7}, .main = {"icl", &skylake}},
    {{0x6a, 0x6c}, .main = {"icx", &skylake}},
    {{0x8f, 0xcf}, .main = {"spr", &skylake}}, /* Emerald Rapids has the same core PMU */
    {{0xad, 0xae}, .main = {NULL, &skylake}},  /* Granite Rapids */

    {{0x57}, .main = {"knl", &silvermont}},
    {{0x85}, .main = {"knm", &silvermont}},
    {{0x37, 0x4a, 0x4c, 0x4d, 0x5a}, .main = {"slm", &silvermont}},
    {{0x5c, 0x5f}, .main = {"glm", &goldmont}},
    {{0x86, 0x96, 0x9c}, .main = {"tmt", &goldmont}},
    {{0x7a, 0xbe}, .main = {NULL, &goldmont}},            /* Goldmont Plus, Alder Lake N */
    {{0xaf, 0xb6, 0xdd}, .main = {NULL, &sierra_forest}}, /* and Grand Ridge, Clearwater Forest */

    /* Alder and Raptor Lake; Meteor and Arrow Lake; Lunar and Panther Lake. */
    {{0x97, 0x9a, 0xb7, 0xba, 0xbf}, {NULL, &skylake}, {NULL, &goldmont}},
    {{0xaa, 0xac, 0xb5, 0xc5, 0xc6}, {NULL, &skylake}, {NULL, &crestmont}},
    {{0xbd, 0xcc, 0xd5, 0xe5}, {NULL, &skylake}, {NULL, &sierra_forest}},
};

/* The first that matches. */
static const struct amd_processor {
    unsigned family, first_model, last_model;
    struct core_design design;
} amd_processors[] = {
    {0x17, 0x00, 0x2f, {"amd64_fam17h_zen1", &zen}},
    {0x17, 0x30, 0xff, {"amd64_fam17h_zen2", &zen}},
    {0x19, 0x10, 0x1f, {"amd64_fam19h_zen4", &zen3}},
    {0x19, 0x00, 0x5f, {"amd64_fam19h_zen3", &zen3}},
    {0x19, 0x60, 0xff, {"amd64_fam19h_zen4", &zen3}},
    {0x1a, 0x00, 0xff, {NULL, &zen3}}, /* Zen 5 and 6 */
};

static struct core_design intel_design(unsigned model, const char *core_type)
{
    if (model == 0 || model > UINT8_MAX)
        return (struct core_design){0};
    for (size_t i = 0; i < G_N_ELEMENTS(intel_processors); i++) {
        const struct intel_processor *row = &intel_processors[i];
        if (!memchr(row->models, (int)model, sizeof row->models))
            continue;
        if (g_str_equal(core_type, "cpu") || g_str_equal(core_type, "cpu_core"))
            return row->main;
        if (g_str_equal(core_type, "cpu_atom") || g_str_equal(core_type, "cpu_lowpower"))
            return row->small;
    }
    return (struct core_design){0};
}

static struct core_design amd_design(unsigned family, unsigned model)
{
    for (size_t i = 0; i < G_N_ELEMENTS(amd_processors); i++) {
        const struct amd_processor *row = &amd_processors[i];
        if (family == row->family && model >= row->first_model && model <= row->last_model)
            return row->design;
    }
    return (struct core_design){0};
}

struct core_design core_design_of(const struct processor *processor, unsigned core_type)
{
    if (g_str_equal(processor->vendor, "GenuineIntel") && processor->family == 6)
        return intel_design(processor->model, processor->core_types[core_type].name);
    if (g_str_equal(processor->vendor, "AuthenticAMD"))
        return amd_design(processor->family, processor->model);
    return (struct core_design){0};
}
