#include "mic_agent/model/sites.h"

#include "mic_agent/model/memory.h"

static struct site *site_at(struct sites *sites, uint64_t instruction)
{
    struct site **link = &sites->buckets[instruction % SITE_BUCKETS];
    while (*link && (*link)->instruction != instruction)
        link = &(*link)->next;
    if (!*link) {
        *link = model_allocate(sizeof **link);
        (*link)->instruction = instruction;
    }
    return *link;
}

const struct shape_lines *sites_add(struct sites *sites, const struct step *step,
                                    const uint64_t *addresses, const struct page_sizes *sizes)
{
    struct shape_execution execution;
    uint32_t mask = 0;
    for (unsigned lane = 0; lane < step->lanes; lane++) {
        execution.addresses[lane] = addresses[lane];
        mask |= (uint32_t)(addresses[lane] != (uintptr_t)&trace_idle_lane) << lane;
    }
    execution.mask = mask;
    execution.lanes = step->lanes;
    execution.element_size = (uint8_t)step->size;
    execution.backing = mask && page_sizes_is_huge(sizes, line_of(addresses[__builtin_ctz(mask)]))
                            ? SHAPE_HUGE_PAGES
                            : SHAPE_SMALL_PAGES;

    struct site *site = site_at(sites, step->instruction);
    shape_add(&site->shape, &site->trail, &execution);
    return mask ? &site->trail.lines[site->trail.last] : NULL;
}

void sites_drain(struct sites *sites, void (*visit)(const struct site *, void *), void *context)
{
    for (unsigned bucket = 0; bucket < SITE_BUCKETS; bucket++) {
        for (struct site *site = sites->buckets[bucket]; site; site = site->next) {
            if (site->shape.lanes)
                visit(site, context);
            site->shape = (struct shape){0};
        }
    }
}

void sites_clear(struct sites *sites)
{
    for (unsigned bucket = 0; bucket < SITE_BUCKETS; bucket++) {
        while (sites->buckets[bucket]) {
            struct site *site = sites->buckets[bucket];
            sites->buckets[bucket] = site->next;
            model_free(site);
        }
    }
}
