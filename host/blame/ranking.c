#include "host/blame/ranking.h"

#include "host/base/sorting.h"

/* Sums that are not negative are in the same order as their bits. */
static uint64_t falling_key(double samples)
{
    uint64_t bits;
    memcpy(&bits, &samples, sizeof bits);
    return ~bits;
}

uint32_t *ranking_of(const struct landing *landings, uint32_t count)
{
    struct function_sum {
        double samples;
        uint32_t landing_count, next_rank;
    };
    struct numbering functions;
    numbering_init(&functions, sizeof(struct function_sum));
    for (uint32_t i = 0; i < count; i++) {
        struct function_sum *sum = numbering_at(&functions, (uintptr_t)landings[i].point.code);
        sum->samples += landings[i].samples;
        sum->landing_count++;
    }

    struct function_sum *sums = functions.values;
    g_autofree struct keyed *order = g_new(struct keyed, functions.count);
    for (uint32_t i = 0; i < functions.count; i++)
        order[i] = (struct keyed){falling_key(sums[i].samples), i};
    sort_keyed(order, functions.count);
    for (uint32_t i = 0, rank = 0; i < functions.count;
         rank += sums[order[i++].index].landing_count)
        sums[order[i].index].next_rank = rank;

    uint32_t *ranking = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        ranking[sums[numbering_find(&functions, (uintptr_t)landings[i].point.code)].next_rank++] =
            i;
    numbering_clear(&functions);
    return ranking;
}

GArray *ranking_functions(const struct landing *landings, const uint32_t *ranking, uint32_t count)
{
    GArray *functions = g_array_new(false, false, sizeof(struct point));
    for (uint32_t i = 0; i < count; i++)
        if (!i || landings[ranking[i]].point.code != landings[ranking[i - 1]].point.code)
            g_array_append_val(functions, landings[ranking[i]].point);
    return functions;
}
