#include "mic_agent/shape/shape.h"

enum { PAGE_LINES = SHAPE_PAGE_SIZE / SHAPE_LINE_SIZE };

/* The active lanes of one execution. */
struct footprint {
    unsigned active;
    uint64_t lowest, highest;
    bool is_even; /* the addresses lie `stride` apart */
    int64_t stride;
    struct shape_touched *now;
    const struct shape_touched *before;
    uint64_t new_lines, far_lines, new_pages;
};

static inline void clear_blocks(struct shape_blocks *blocks)
{
    blocks->count = 0;
    for (unsigned word = 0; word < SHAPE_FILTER_WORDS; word++)
        blocks->filter[word] = 0;
}

static inline bool holds(const struct shape_blocks *blocks, uint64_t number)
{
    if (blocks->filter[number / 64 % SHAPE_FILTER_WORDS] >> number % 64 & 1)
        for (unsigned i = blocks->count; i-- > 0;)
            if (blocks->numbers[i] == number)
                return true;
    return false;
}

/* Returns whether it is new. */
static inline bool add_block(struct shape_blocks *blocks, uint64_t number)
{
    if (holds(blocks, number))
        return false;
    blocks->filter[number / 64 % SHAPE_FILTER_WORDS] |= 1ULL << number % 64;
    blocks->numbers[blocks->count++] = number;
    return true;
}

static inline void touch(struct footprint *print, uint64_t line)
{
    const struct shape_touched *before = print->before;
    if (!add_block(&print->now->lines, line))
        return;
    if (!holds(&before->lines, line)) {
        print->new_lines++;
        print->far_lines += !holds(&before->lines, line - 1) && !holds(&before->lines, line + 1);
    }
    if (add_block(&print->now->pages, line / PAGE_LINES))
        print->new_pages += !holds(&before->pages, line / PAGE_LINES);
}

static void measure(struct footprint *print, const struct shape_execution *execution)
{
    uint64_t lowest = UINT64_MAX, highest = 0, first = 0, stride = 0, deviation = 0;
    unsigned active = 0, first_lane = 0;
    clear_blocks(&print->now->lines);
    clear_blocks(&print->now->pages);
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
        touch(print, address / SHAPE_LINE_SIZE);
        if (end / SHAPE_LINE_SIZE != address / SHAPE_LINE_SIZE)
            touch(print, end / SHAPE_LINE_SIZE);
    }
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
    if (print->is_even && !print->before->lines.count)
        return SHAPE_UNKNOWN;
    bool is_close = print->highest - print->lowest < 2 * SHAPE_LINE_SIZE;
    return is_close || 2 * print->now->lines.count <= print->active ? SHAPE_CLUSTERED
                                                                    : SHAPE_RANDOM;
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
    if (print->before->lines.count) {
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
    struct footprint print = {.now = &trail->touched[trail->last ^ 1],
                              .before = &trail->touched[trail->last]};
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
    shape->lines += print.now->lines.count;
    shape->pages += print.now->pages.count;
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
