#include "host/analysis/blame.h"

enum { STEP_LIMIT = 8, BLOCK_WALK_LIMIT = 64 };

struct blamer {
    const struct profile *profile;
    struct blame *blame;
    struct numbering samples; /* uint64_t, by the instruction that they landed on */
};

/* Part of a landing's samples, on their way back. */
struct walker {
    uint32_t index, steps;
    double fraction;
};

static bool can_cause(const struct insn *insn, enum event_cause cause)
{
    switch (cause) {
    case CAUSE_READ:
        return insn->access & (ACCESS_READ | ACCESS_PREFETCH);
    case CAUSE_WRITE:
        return insn->access & ACCESS_WRITE;
    case CAUSE_ACCESS:
        return insn->access & (ACCESS_READ | ACCESS_WRITE);
    case CAUSE_PREFETCH:
        return insn->access & ACCESS_PREFETCH;
    case CAUSE_GATHER:
        return insn->kind == SITE_GATHER || insn->kind == SITE_SCATTER;
    case CAUSE_BRANCH:
        return insn->flow != FLOW_NEXT;
    default:
        return true;
    }
}

/* The samples in the straight-line code that ends at an instruction say how often it runs. */
static double heat_before(const struct blamer *blamer, const struct code *code, uint32_t index)
{
    double heat = 0.1;
    for (int walked = 0; walked < BLOCK_WALK_LIMIT; walked++) {
        struct index_list before = code_predecessors(code, index);
        if (before.count != 1)
            break;
        uint32_t number = numbering_find(&blamer->samples, (uintptr_t)&code->insns[index]);
        if (number != NUMBERING_NONE)
            heat += (double)*(uint64_t *)numbering_value(&blamer->samples, number);
        index = before.indices[0];
    }
    return heat;
}

static void add_share(struct blame *blame, uint32_t spot, double fraction)
{
    g_array_append_val(blame->shares, ((struct share){spot, fraction}));
}

static void step_back(const struct blamer *blamer, uint32_t landing)
{
    const double least_fraction = 1e-3;
    struct blame *blame = blamer->blame;
    const struct code *code = spots_get(&blame->spots, landing)->code;
    g_autoptr(GArray) walkers = g_array_new(false, false, sizeof(struct walker));
    g_array_append_val(walkers, ((struct walker){spots_get(&blame->spots, landing)->index, 0, 1}));
    for (guint next = 0; next < walkers->len; next++) {
        struct walker walker = g_array_index(walkers, struct walker, next);
        struct index_list before = code_predecessors(code, walker.index);
        if (walker.steps && can_cause(&code->insns[walker.index], blamer->profile->event->cause)) {
            add_share(blame, spots_add_insn(&blame->spots, landing, code, walker.index),
                      walker.fraction);
        } else if (!before.count || walker.steps == STEP_LIMIT ||
                   walker.fraction < least_fraction) {
            add_share(blame, spots_add_unresolved(&blame->spots, landing), walker.fraction);
        } else {
            double total = 0;
            for (uint32_t i = 0; i < before.count; i++)
                total += heat_before(blamer, code, before.indices[i]);
            for (uint32_t i = 0; i < before.count; i++) {
                double part = heat_before(blamer, code, before.indices[i]) / total;
                struct walker back = {before.indices[i], walker.steps + 1, walker.fraction * part};
                g_array_append_val(walkers, back);
            }
        }
    }
}

struct blame *blame_fit(const struct profile *profile)
{
    uint32_t count = profile->locations.count;
    struct blame *blame = g_new(struct blame, 1);
    spots_init(&blame->spots);
    blame->landings = g_new(uint32_t, count);
    blame->first_share = g_new0(uint32_t, count + 1);
    blame->shares = g_array_new(false, false, sizeof(struct share));

    struct blamer blamer = {.profile = profile, .blame = blame};
    numbering_init(&blamer.samples, sizeof(uint64_t));
    for (uint32_t i = 0; i < count; i++) {
        blame->landings[i] =
            spots_add_location(&blame->spots, profile->capture, profile->locations.keys[i]);
        const struct spot *spot = spots_get(&blame->spots, blame->landings[i]);
        const struct location_tally *tally = numbering_value(&profile->locations, i);
        if (spot->code)
            *(uint64_t *)numbering_at(&blamer.samples,
                                      (uintptr_t)&spot->code->insns[spot->index]) +=
                tally->whole.samples;
    }

    bool stays =
        profile->event->precision == PRECISION_EXACT || profile->event->cause == CAUSE_CODE;
    for (uint32_t i = 0; i < count; i++) {
        if (stays || !spots_get(&blame->spots, blame->landings[i])->code)
            add_share(blame, blame->landings[i], 1);
        else
            step_back(&blamer, blame->landings[i]);
        blame->first_share[i + 1] = blame->shares->len;
    }
    numbering_clear(&blamer.samples);
    return blame;
}

void blame_free(struct blame *blame)
{
    if (!blame)
        return;
    spots_clear(&blame->spots);
    g_free(blame->landings);
    g_free(blame->first_share);
    g_array_unref(blame->shares);
    g_free(blame);
}
