#include "mic_agent/shape/shape.h"

enum { PAGE_LINES = SHAPE_PAGE_SIZE / SHAPE_LINE_SIZE };

/* The active lanes of one execution. */
struct footprint {
    unsigned active;
    uint64_t lowest, highest;
    bool is_even; /* the addresses lie `stride` apart */
    int64_t stride;
    struct shape_blocks lines, pages;
};

/* `seen` has a bit for each number's low six bits, which spares most searches. */
static inline void add_block(struct shape_blocks *blocks, uint64_t *seen, uint64_t number)
{
    uint64_t bit = 1ULL << number % 64;
    if (*seen & bit)
        for (unsigned i = blocks->count; i-- > 0;)
            if (blocks->numbers[i] == number)
                return;
    *seen |= bit;
    blocks->numbers[blocks->count++] = number;
}

static void measure(struct footprint *print, const struct shape_execution *execution)
{
    uint64_t lowest = UINT64_MAX, highest = 0, seen = 0, first = 0, stride = 0, deviation = 0;
    unsigned active = 0, first_lane = 0;
    print->lines.count = print->pages.count = 0;
    for (unsigned lane = 0; lane < execution->lanes; lane++) {
        if (!(execution->mask >> lane & 1))
            continue;
        uint64_t address = execution->addresses[lane], end = address + execution->element_size - 1;
        unsigned gap = lane - first_lane;
        if (active == 0) {
            first = address;
            first_lane = lane;
        } else {
            if (active == 1)
                stride = gap > 1 ? (uint64_t)((int64_t)(address - first) / gap) : address - first;
            deviation |= address - first - gap * stride;
        }
        active++;
        lowest = address < lowest ? address : lowest;
        highest = end > highest ? end : highest;
        add_block(&print->lines, &seen, address / SHAPE_LINE_SIZE);
        if (end / SHAPE_LINE_SIZE != address / SHAPE_LINE_SIZE)
            add_block(&print->lines, &seen, end / SHAPE_LINE_SIZE);
    }
    seen = 0;
    for (unsigned i = 0; i < print->lines.count; i++)
        add_block(&print->pages, &seen, print->lines.numbers[i] / PAGE_LINES);
    print->active = active;
    print->lowest = lowest;
    print->highest = highest;
    print->is_even = !deviation;
    print->stride = (int64_t)stride;
}

static enum shape_pattern classify(const struct footprint *print, const struct shape_trail *trail,
                                   unsigned element_size)
{
    if (print->active < 2)
        return SHAPE_UNKNOWN;
    if (print->is_even && print->stride == 0)
        return SHAPE_UNIFORM;
    if (print->is_even && print->stride == element_size)
        return SHAPE_CONTIGUOUS;

    /* Any two addresses lie some distance apart. It is a stride only if it comes again. */
    if (print->is_even && (print->active > 2 || print->stride == trail->stride))
        return SHAPE_STRIDED;
    if (print->is_even && !trail->lines.count)
        return SHAPE_UNKNOWN;
    bool is_close = print->highest - print->lowest < 2 * SHAPE_LINE_SIZE;
    return is_close || 2 * print->lines.count <= print->active ? SHAPE_CLUSTERED : SHAPE_RANDOM;
}

static void vote(struct shape *shape, int64_t stride, uint64_t votes)
{
    if (stride == shape->stride) {
        shape->stride_lead += votes;
    } else if (votes <= shape->stride_lead) {
        shape->stride_lead -= votes;
    } else {
        shape->stride = stride;
        shape->stride_lead = votes - shape->stride_lead;
    }
}

/* Comes before the lanes are added to shape->active_lanes. */
static void widen(struct shape *shape, uint64_t lowest, uint64_t highest)
{
    if (!shape->active_lanes || lowest < shape->lowest)
        shape->lowest = lowest;
    if (highest > shape->highest)
        shape->highest = highest;
}

/* Counts the blocks of `now` that are not in `before`, and in *far those not beside one either.
 * Then `before` becomes `now`. */
static unsigned succeed(struct shape_blocks *before, const struct shape_blocks *now, unsigned *far)
{
    unsigned new = 0;
    *far = 0;
    for (unsigned i = 0; i < now->count; i++) {
        unsigned near = 0, same = 0;
        for (unsigned j = 0; j < before->count; j++) {
            uint64_t distance = now->numbers[i] - before->numbers[j];
            near |= distance + 1 <= 2;
            same |= distance == 0;
        }
        new += !same;
        *far += !near;
    }
    for (unsigned i = 0; i < now->count; i++)
        before->numbers[i] = now->numbers[i];
    before->count = now->count;
    return new;
}

static void follow(struct shape *shape, struct shape_trail *trail, const struct footprint *print)
{
    bool is_follower = trail->lines.count;
    unsigned far_lines, far_pages;
    unsigned new_lines = succeed(&trail->lines, &print->lines, &far_lines);
    unsigned new_pages = succeed(&trail->pages, &print->pages, &far_pages);
    if (print->active > 1)
        trail->stride = print->is_even ? print->stride : 0;
    if (is_follower) {
        shape->followers++;
        shape->new_lines += new_lines;
        shape->far_lines += far_lines;
        shape->new_pages += new_pages;
    }
}

void shape_add(struct shape *shape, struct shape_trail *trail,
               const struct shape_execution *execution)
{
    struct footprint print;
    measure(&print, execution);
    enum shape_pattern pattern = classify(&print, trail, execution->element_size);
    shape->executions[pattern]++;
    shape->lanes += execution->lanes;
    if (!print.active) {
        shape->empty++;
        return;
    }
    if (pattern == SHAPE_STRIDED)
        vote(shape, print.stride, 1);
    widen(shape, print.lowest, print.highest);
    shape->active_lanes += print.active;
    shape->lines += print.lines.count;
    shape->pages += print.pages.count;
    shape->spread += print.highest / SHAPE_LINE_SIZE - print.lowest / SHAPE_LINE_SIZE + 1;
    shape->on_small_pages += execution->backing == SHAPE_SMALL_PAGES;
    shape->on_huge_pages += execution->backing == SHAPE_HUGE_PAGES;
    follow(shape, trail, &print);
}

void shape_merge(struct shape *sum, const struct shape *part)
{
    for (unsigned pattern = 0; pattern < SHAPE_PATTERN_COUNT; pattern++)
        sum->executions[pattern] += part->executions[pattern];
    if (part->active_lanes)
        widen(sum, part->lowest, part->highest);
    vote(sum, part->stride, part->stride_lead);
    sum->empty += part->empty;
    sum->lanes += part->lanes;
    sum->active_lanes += part->active_lanes;
    sum->lines += part->lines;
    sum->pages += part->pages;
    sum->spread += part->spread;
    sum->on_small_pages += part->on_small_pages;
    sum->on_huge_pages += part->on_huge_pages;
    sum->followers += part->followers;
    sum->new_lines += part->new_lines;
    sum->new_pages += part->new_pages;
    sum->far_lines += part->far_lines;
}

uint64_t shape_executions(const struct shape *shape)
{
    uint64_t count = 0;
    for (unsigned pattern = 0; pattern < SHAPE_PATTERN_COUNT; pattern++)
        count += shape->executions[pattern];
    return count;
}

enum shape_pattern shape_main_pattern(const struct shape *shape)
{
    enum shape_pattern commonest = SHAPE_UNKNOWN;
    uint64_t most = 0;
    for (unsigned pattern = 0; pattern < SHAPE_UNKNOWN; pattern++) {
        if (shape->executions[pattern] > most) {
            most = shape->executions[pattern];
            commonest = pattern;
        }
    }
    return commonest;
}

bool shape_has_stride(const struct shape *shape)
{
    return shape->stride_lead > shape->executions[SHAPE_STRIDED] / 2;
}
