#include "mic_agent/shape/shape.h"

enum { PAGE_LINES = SHAPE_PAGE_SIZE / SHAPE_LINE_SIZE };

/* The active lanes of one execution. */
struct footprint {
    unsigned active;
    uint64_t lowest, highest;
    bool is_even; /* the addresses lie `stride` apart */
    int64_t stride;
    struct shape_lines *now;
    const struct shape_lines *before;
    unsigned lines, pages, new_lines, far_lines, new_pages;
};

/* The model calls this for every gather, whose lines no branch predictor can foresee. So each line
 * is compared with every other, four at a time. */
typedef uint32_t four __attribute__((vector_size(16)));
typedef int32_t four_flags __attribute__((vector_size(16)));
typedef uint64_t two __attribute__((vector_size(16)));

#define INLINE static inline __attribute__((always_inline))

enum { TALLY_BITS = 6, TALLY_MASK = (1 << TALLY_BITS) - 1 };

static inline four tally(four_flags flags, unsigned place)
{
    return (four)flags & 1U << place * TALLY_BITS;
}

INLINE void compare_lines(struct footprint *print, int count, unsigned count_before)
{
    const struct shape_lines *now = print->now, *before = print->before;
    four tallies = {0}, distinct = {0}, bits = {1, 2, 4, 8};
    for (int first = 0; first < count; first += 4, bits <<= 4) {
        const uint32_t *own = now->numbers + first;
        four line = {own[0], own[1], own[2], own[3]}, page = line / PAGE_LINES;
        four_flags place = (four_flags){0, 1, 2, 3} + first;
        four_flags repeats = {0}, repeats_page = {0}, seen = {0}, near = {0}, seen_page = {0};
#pragma GCC unroll 4
        for (int i = 0; i < first + 3; i++) {
            four other = (four){0} + now->numbers[i];
            repeats |= (line == other) & (place > i);
            repeats_page |= (page == other / PAGE_LINES) & (place > i);
        }
#pragma GCC unroll 4
        for (unsigned i = 0; i < count_before; i++) {
            four other = (four){0} + before->numbers[i];
            seen |= line == other;
            near |= line - other + 1 < 3;
            seen_page |= page == other / PAGE_LINES;
        }
        distinct |= (four)~repeats & bits;
        tallies += tally(~repeats, 0) | tally(~repeats_page, 1) | tally(~(repeats | seen), 2) |
                   tally(~(repeats | near), 3) | tally(~(repeats_page | seen_page), 4);
    }
    print->now->distinct = distinct[0] | distinct[1] | distinct[2] | distinct[3];
    uint32_t sums = tallies[0] + tallies[1] + tallies[2] + tallies[3];
    print->lines = sums & TALLY_MASK;
    print->pages = sums >> TALLY_BITS & TALLY_MASK;
    print->new_lines = sums >> 2 * TALLY_BITS & TALLY_MASK;
    print->far_lines = sums >> 3 * TALLY_BITS & TALLY_MASK;
    print->new_pages = sums >> 4 * TALLY_BITS;
}

static inline four_flags within_a_page(four one, four other)
{
    return one - other + PAGE_LINES <= 2 * PAGE_LINES;
}

/* For four lines after four: whether each is over a page from all the others. In a large table,
 * where the model has most else to do, that is the rule. */
INLINE bool lie_far_apart(const struct footprint *print)
{
    enum { LARGE_TABLE = 512 << 10 };
    if (print->highest - print->lowest < LARGE_TABLE)
        return false;
    const uint32_t *own = print->now->numbers, *old = print->before->numbers;
    four now = {own[0], own[1], own[2], own[3]}, before = {old[0], old[1], old[2], old[3]};
    four turned = __builtin_shufflevector(now, now, 1, 2, 3, 0);
    four halved = __builtin_shufflevector(now, now, 2, 3, 0, 1);
    four_flags close = within_a_page(now, turned) | within_a_page(now, halved) |
                       within_a_page(now, before) | within_a_page(turned, before) |
                       within_a_page(halved, before) |
                       within_a_page(__builtin_shufflevector(now, now, 3, 0, 1, 2), before);
    return !(((two)close)[0] | ((two)close)[1]);
}

INLINE void measure(struct footprint *print, const struct shape_execution *execution,
                    unsigned lanes, unsigned mask)
{
    uint64_t lowest = UINT64_MAX, highest = 0, first = 0, stride = 0, deviation = 0;
    unsigned active = 0, first_lane = 0, count = 0;
    uint32_t *lines = print->now->numbers;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (!(mask >> lane & 1))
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
        lines[count++] = (uint32_t)(address / SHAPE_LINE_SIZE);
        if (end / SHAPE_LINE_SIZE != address / SHAPE_LINE_SIZE)
            lines[count++] = (uint32_t)(end / SHAPE_LINE_SIZE);
    }
    lines[count] = lines[count + 1] = lines[count + 2] = lines[0];
    print->now->count = count;
    print->active = active;
    print->lowest = lowest;
    print->highest = highest;
    print->is_even = !deviation;
    print->stride = (int64_t)stride;
    if (count != 4 || print->before->count != 4) {
        compare_lines(print, (int)count, print->before->count);
    } else if (lie_far_apart(print)) {
        print->now->distinct = 15;
        print->lines = print->pages = print->new_lines = print->far_lines = print->new_pages = 4;
    } else {
        compare_lines(print, 4, 4);
    }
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
    if (print->is_even && !print->before->count)
        return SHAPE_UNKNOWN;
    bool is_close = print->highest - print->lowest < 2 * SHAPE_LINE_SIZE;
    return is_close || 2 * print->lines <= print->active ? SHAPE_CLUSTERED : SHAPE_RANDOM;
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

static void follow(struct shape *shape, struct shape_trail *trail, const struct footprint *print)
{
    uint64_t line = print->lowest / SHAPE_LINE_SIZE, last_line = trail->lowest_line;
    trail->lowest_line = line;
    if (print->before->count) {
        shape->travel += line > last_line ? line - last_line : last_line - line;
        shape->followers++;
        shape->new_lines += print->new_lines;
        shape->far_lines += print->far_lines;
        shape->new_pages += print->new_pages;
    }
    if (print->active > 1)
        trail->stride = print->is_even ? print->stride : 0;
    trail->last ^= 1;
}

void shape_add(struct shape *shape, struct shape_trail *trail,
               const struct shape_execution *execution)
{
    struct footprint print = {.now = &trail->lines[trail->last ^ 1],
                              .before = &trail->lines[trail->last]};
    if ((execution->mask & ((1U << execution->lanes) - 1)) == 15) /* the commonest, as constants */
        measure(&print, execution, 4, 15);
    else
        measure(&print, execution, execution->lanes, execution->mask);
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
    shape->lines += print.lines;
    shape->pages += print.pages;
    shape->spread += print.highest / SHAPE_LINE_SIZE - print.lowest / SHAPE_LINE_SIZE + 1;
    shape->on_small_pages += execution->backing == SHAPE_SMALL_PAGES;
    shape->on_huge_pages += execution->backing == SHAPE_HUGE_PAGES;
    follow(shape, trail, &print);
}

void shape_merge_times(struct shape *sum, const struct shape *part, uint64_t times)
{
    for (unsigned pattern = 0; pattern < SHAPE_PATTERN_COUNT; pattern++)
        sum->executions[pattern] += times * part->executions[pattern];
    if (part->active_lanes)
        widen(sum, part->lowest, part->highest);
    vote(sum, part->stride, times * part->stride_lead);
    sum->empty += times * part->empty;
    sum->lanes += times * part->lanes;
    sum->active_lanes += times * part->active_lanes;
    sum->lines += times * part->lines;
    sum->pages += times * part->pages;
    sum->spread += times * part->spread;
    sum->on_small_pages += times * part->on_small_pages;
    sum->on_huge_pages += times * part->on_huge_pages;
    sum->followers += times * part->followers;
    sum->new_lines += times * part->new_lines;
    sum->new_pages += times * part->new_pages;
    sum->far_lines += times * part->far_lines;
    sum->travel += times * part->travel;
}

void shape_merge(struct shape *sum, const struct shape *part)
{
    shape_merge_times(sum, part, 1);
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
