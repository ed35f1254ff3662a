#include "host/views/promotions.h"

#include <math.h>

#include "host/base/text.h"
#include "host/warnings/provenance.h"

static const char code_event[] = PROMOTING_EVENT;

static uint32_t pool_of_cpu(const struct promotions *promotions, int32_t number)
{
    const struct cpu *cpu = topology_cpu(promotions->profile->capture->run->topology, number);
    return cpu && cpu->core + 1 < promotions->pool_count ? cpu->core : promotions->pool_count - 1;
}

/* Another tool's file has no counter totals, but may have samples. */
static bool sum_samples(struct promotions *promotions)
{
    struct query query = {.event = code_event};
    AUTO(profile) *code = profile_load(promotions->profile->capture, &query, NULL);
    for (uint32_t i = 0; code && i < code->seats.count; i++) {
        const struct seat *seat = numbering_value(&code->seats, i);
        promotions->pool_code_misses[pool_of_cpu(promotions, seat->cpu)] += seat->all.events;
    }
    promotions->code_misses = code ? code->total.events : 0;
    return code;
}

static enum code_evidence count_code_misses(struct promotions *promotions)
{
    const struct capture *capture = promotions->profile->capture;
    int event = run_find_event(capture->run, code_event);
    if (event < 0)
        return CODE_NOT_RECORDED;
    const GArray *cpus = capture->run->topology->cpus;
    if (provenance_count(capture, event, NO_ID, &promotions->code_misses)) {
        for (guint i = 0; i < cpus->len; i++) {
            uint64_t count = 0;
            provenance_count(capture, event, (int)i, &count);
            promotions->pool_code_misses[g_array_index(cpus, struct cpu, i).core] += count;
        }
    } else if (capture->events[event].has_total || !sum_samples(promotions)) {
        return CODE_NEVER_RAN;
    }
    promotions->pool_code_misses[promotions->pool_count - 1] = promotions->code_misses;

    /* Any program misses its own first instruction, so 0 means that the counter does not work. */
    return promotions->code_misses ? CODE_COUNTED : CODE_STAYED_ZERO;
}

struct promotions *promotions_bound(const struct profile *profile)
{
    if (!profile_may_hold_promotions(profile))
        return NULL;
    uint32_t pools = profile->capture->run->topology->core_count + 1;
    struct promotions *promotions = g_new(struct promotions, 1);
    *promotions = (struct promotions){.profile = profile,
                                      .pool_count = pools,
                                      .pool_code_misses = g_new0(uint64_t, pools),
                                      .pool_fills = g_new0(uint64_t, pools)};
    promotions->evidence = count_code_misses(promotions);
    for (uint32_t i = 0; i < profile->seats.count; i++) {
        const struct seat *seat = numbering_value(&profile->seats, i);
        promotions->pool_fills[pool_of_cpu(promotions, seat->cpu)] += seat->all.events;
    }
    for (uint32_t pool = 0; pool < pools; pool++)
        promotions->ceiling +=
            MIN(promotions->pool_fills[pool], promotions->pool_code_misses[pool]);
    return promotions;
}

void promotions_free(struct promotions *promotions)
{
    if (!promotions)
        return;
    g_free(promotions->pool_code_misses);
    g_free(promotions->pool_fills);
    g_free(promotions);
}

struct cell promotions_of_core(const struct promotions *promotions, int64_t core)
{
    uint32_t pool = MIN((uint64_t)core, promotions->pool_count - 1);
    return cell_integer(CELL_COUNT,
                        MIN(promotions->pool_fills[pool], promotions->pool_code_misses[pool]),
                        promotions->evidence == CODE_COUNTED);
}

uint64_t *promotions_of_rows(const struct promotions *promotions, const struct blame *blame,
                             const struct costs *costs)
{
    if (!promotions || promotions->evidence != CODE_COUNTED ||
        promotions->profile->breakdown != BREAKDOWN_CORE_LOCATION)
        return NULL;
    const struct numbering *cells = &promotions->profile->cells;
    struct numbering fills; /* double, by pool and row */
    numbering_init(&fills, sizeof(double));
    for (uint32_t i = 0; i < cells->count; i++) {
        uint32_t pool = MIN(cells->keys[i] >> 32, promotions->pool_count - 1);
        uint32_t location = (uint32_t)cells->keys[i];
        for (uint32_t k = blame->first_share[location]; k < blame->first_share[location + 1]; k++) {
            const struct share *share = blame_share(blame, k);
            *(double *)numbering_at(&fills,
                                    profile_cell_key((int32_t)pool, costs->row_of[share->spot])) +=
                share->fraction * (double)*(uint64_t *)numbering_value(cells, i);
        }
    }

    uint64_t *ceilings = g_new0(uint64_t, costs->rows->len + 1);
    for (uint32_t i = 0; i < fills.count; i++) {
        uint32_t pool = fills.keys[i] >> 32, row = MIN((uint32_t)fills.keys[i], costs->rows->len);
        ceilings[row] += (uint64_t)fmin(ceil(*(double *)numbering_value(&fills, i)),
                                        (double)promotions->pool_code_misses[pool]);
    }
    for (guint row = 0; row < costs->rows->len; row++)
        ceilings[row] = MIN(ceilings[row], costs_row(costs, row)->attributed);
    numbering_clear(&fills);
    return ceilings;
}

static const char *why_no_ceiling(const struct promotions *promotions)
{
    if (promotions->evidence == CODE_STAYED_ZERO)
        return "read 0 throughout, so its counter may not work";
    if (promotions->evidence == CODE_NEVER_RAN)
        return promotions->profile->capture->has_end
                   ? "never got a counter. Record with --group fills"
                   : "is only read when a recording ends";
    return promotions->profile->capture->kind == CAPTURE_TABLE
               ? "is not in the table. Collect it too, and export its column"
               : "was not recorded. Record with --group fills, the default on a card";
}

void promotions_describe(const struct promotions *promotions, struct table *table)
{
    if (!promotions)
        return;
    bool is_bounded = promotions->evidence == CODE_COUNTED;
    uint64_t fills = promotions->profile->total.events;
    table_fact(table, "promoted_ceiling", cell_integer(CELL_COUNT, promotions->ceiling, is_bounded),
               false);
    table_fact(table, "code_misses",
               cell_integer(CELL_COUNT, promotions->code_misses,
                            is_bounded && !promotions->profile->capture->run->counts_others),
               false);
    if (!fills)
        return;
    if (!is_bounded)
        table_remark(table, REMARK_FINDING, "There is no ceiling on promoted code reads: %s %s.",
                     code_event, why_no_ceiling(promotions));
    else
        table_remark(
            table, REMARK_FINDING,
            "At most %s fills (%s) can be promoted code reads, assuming that %s counts every "
            "code fetch that reaches L2. There may be none.",
            text_count(promotions->ceiling).chars,
            text_percent((double)promotions->ceiling / (double)fills).chars, code_event);
}
