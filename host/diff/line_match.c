#include "host/diff/line_match.h"

#include <math.h>

#include "host/base/numbering.h"

/* Past this, lines are paired by their distance from the first. */
enum { PAIRS_LIMIT = 1 << 22 };

/* A pair scores up to 1 for its likeness, and these on top. A shift is an edit between two pairs.
 */
static const double any_pair = 0.2, same_number = 0.02, shift_cost = 0.6;

struct matcher {
    const struct line_print *before, *after;
    uint32_t before_count, after_count;
    int32_t *partners;
};

/* The best run of pairs that ends in one, which is named by its cell plus 1. */
struct chain {
    double score;
    uint32_t last;
};

static struct chain better(struct chain a, struct chain b)
{
    return b.score > a.score ? b : a;
}

static double score_pair(struct line_print a, struct line_print b)
{
    int sizes = __builtin_popcountll(a.features) * __builtin_popcountll(b.features);
    return any_pair + (a.line == b.line) * same_number +
           __builtin_popcountll(a.features & b.features) / sqrt(MAX(sizes, 1));
}

static void pair_in_order(const struct matcher *matcher)
{
    uint32_t width = matcher->after_count;
    g_autofree uint32_t *earlier = g_new0(uint32_t, (size_t)matcher->before_count * width);
    g_autofree struct chain *within = g_new0(struct chain, width + 1); /* the first so many */
    struct numbering by_shift;                                         /* struct chain */
    numbering_init(&by_shift, sizeof(struct chain));
    for (uint32_t i = 0; i < matcher->before_count; i++) {
        struct chain corner = within[0];
        for (uint32_t k = 0; k < width; k++) {
            struct line_print a = matcher->before[i], b = matcher->after[k];
            struct chain *unshifted = numbering_at(&by_shift, b.line - a.line);
            struct chain from =
                better(*unshifted, (struct chain){corner.score - shift_cost, corner.last});
            earlier[i * width + k] = from.last;
            *unshifted = (struct chain){from.score + score_pair(a, b), i * width + k + 1};
            corner = within[k + 1];
            within[k + 1] = better(better(within[k + 1], within[k]), *unshifted);
        }
    }
    for (uint32_t last = within[width].last; last; last = earlier[last - 1])
        matcher->partners[(last - 1) / width] = (int32_t)((last - 1) % width);
    numbering_clear(&by_shift);
}

static void pair_by_distance(const struct matcher *matcher)
{
    for (uint32_t i = 0, k = 0; i < matcher->before_count; i++) {
        unsigned wanted =
            matcher->before[i].line - matcher->before[0].line + matcher->after[0].line;
        while (k + 1 < matcher->after_count && matcher->after[k].line < wanted)
            k++;
        if (matcher->after[k].line == wanted)
            matcher->partners[i] = (int32_t)k;
    }
}

struct census {
    uint32_t counts[2], indices[2];
};

/* A line with instructions that no other has, in both builds, is the same wherever it went. One
 * or two features might be so by chance. */
static void pair_moved(const struct matcher *matcher)
{
    enum { TELLING_FEATURES = 3 };
    struct numbering prints;
    numbering_init(&prints, sizeof(struct census));
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < (side ? matcher->after_count : matcher->before_count); i++) {
            struct census *census =
                numbering_at(&prints, (side ? matcher->after : matcher->before)[i].features);
            census->counts[side]++;
            census->indices[side] = i;
        }
    }
    g_autofree int32_t *owners = g_new0(int32_t, matcher->after_count); /* plus 1 */
    for (uint32_t i = 0; i < matcher->before_count; i++)
        if (matcher->partners[i] != LINE_UNMATCHED)
            owners[matcher->partners[i]] = (int32_t)i + 1;
    for (uint32_t i = 0; i < prints.count; i++) {
        const struct census *census = numbering_value(&prints, i);
        if (census->counts[0] != 1 || census->counts[1] != 1 ||
            __builtin_popcountll(prints.keys[i]) < TELLING_FEATURES)
            continue;
        int32_t partner = (int32_t)census->indices[1], owner = owners[partner] - 1;
        if (owner >= 0 && matcher->partners[owner] == partner)
            matcher->partners[owner] = LINE_UNMATCHED;
        matcher->partners[census->indices[0]] = partner;
    }
    numbering_clear(&prints);
}

int32_t *line_match(const struct line_print *before, uint32_t before_count,
                    const struct line_print *after, uint32_t after_count)
{
    struct matcher matcher = {before, after, before_count, after_count,
                              g_new(int32_t, before_count + 1)};
    for (uint32_t i = 0; i < before_count; i++)
        matcher.partners[i] = LINE_UNMATCHED;
    if (!before_count || !after_count)
        return matcher.partners;
    if ((uint64_t)before_count * after_count <= PAIRS_LIMIT)
        pair_in_order(&matcher);
    else
        pair_by_distance(&matcher);
    pair_moved(&matcher);
    return matcher.partners;
}
