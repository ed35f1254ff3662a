#include "mic_agent/shape/shape.h"

enum { PAGE_LINES = SHAPE_PAGE_SIZE / SHAPE_LINE_SIZE, LARGE_TABLE = 512 << 10 };

/* The active lanes of one execution. */
struct footprint {
    unsigned active;
    uint64_t lowest, highest;
    bool is_even; /* the addresses lie `stride` apart */
    int64_t stride;
    struct shape_lines *now;
    const struct shape_lines *before;
    unsigned lines, pages, new_lines, far_lines, new_pages;
    uint32_t distinct;
};

/* The model calls this for every gather, whose lines no branch predictor can foresee. So each line
 * is compared with every other, four at a time. */
typedef uint32_t four __attribute__((vector_size(16)));
typedef int32_t four_flags __attribute__((vector_size(16)));
typedef float four_floats __attribute__((vector_size(16)));

#define INLINE static inline __attribute__((always_inline))

enum { TALLY_BITS = 4, TALLY_MASK = (1 << TALLY_BITS) - 1 };

static inline four tally(four_flags flags, unsigned place)
{
    return (four)flags & 1U << place * TALLY_BITS;
}

/* What four lines have in common with others: of their own execution, and of the one before. */
struct likeness {
    four line, page;
    four_flags repeats, repeats_page, seen, near, seen_page;
};

INLINE void liken_to_earlier(struct likeness *likeness, four other, four_flags is_earlier)
{
    likeness->repeats |= (likeness->line == other) & is_earlier;
    likeness->repeats_page |= (likeness->page == other / PAGE_LINES) & is_earlier;
}

INLINE void liken_to_before(struct likeness *likeness, four other)
{
    /* SSE2 compares only with signs, so the three distances are moved to the lowest values. */
    four_flags distance = (four_flags)(likeness->line + 1 + (1U << 31) - other);
    likeness->seen |= likeness->line == other;
    likeness->near |= distance < INT32_MIN + 3;
    likeness->seen_page |= likeness->page == other / PAGE_LINES;
}

INLINE uint32_t sum_of(four terms)
{
    terms += __builtin_shufflevector(terms, terms, 2, 3, 0, 1);
    return (terms + __builtin_shufflevector(terms, terms, 1, 0, 3, 2))[0];
}

/* `first` is the place of the four among the execution's lines. */
INLINE void count_unlike(struct footprint *print, struct likeness like, unsigned first)
{
    uint32_t sums =
        sum_of(tally(~like.repeats, 0) | tally(~like.repeats_page, 1) |
               tally(~(like.repeats | like.seen), 2) | tally(~(like.repeats | like.near), 3) |
               tally(~(like.repeats_page | like.seen_page), 4) |
               ((four)~like.repeats & (four){1, 2, 4, 8} << 5 * TALLY_BITS));
    print->lines += sums & TALLY_MASK;
    print->pages += sums >> TALLY_BITS & TALLY_MASK;
    print->new_lines += sums >> 2 * TALLY_BITS & TALLY_MASK;
    print->far_lines += sums >> 3 * TALLY_BITS & TALLY_MASK;
    print->new_pages += sums >> 4 * TALLY_BITS & TALLY_MASK;
    print->distinct |= sums >> 5 * TALLY_BITS << first;
}

INLINE void compare_lines(struct footprint *print)
{
    const struct shape_lines *now = print->now, *before = print->before;
    for (int first = 0; first < (int)now->count; first += 4) {
        const uint32_t *own = now->numbers + first;
        four line = {own[0], own[1], own[2], own[3]};
        struct likeness likeness = {line, line / PAGE_LINES};
        for (int i = 0; i < first + 3; i++)
            liken_to_earlier(&likeness, (four){0} + now->numbers[i],
                             (four_flags){0, 1, 2, 3} + first > i);
#pragma GCC unroll 4
        for (unsigned i = 0; i < before->count; i++)
            liken_to_before(&likeness, (four){0} + before->numbers[i]);
        count_unlike(print, likeness, (unsigned)first);
    }
}

INLINE void measure(struct footprint *print, const struct shape_execution *execution)
{
    uint64_t lowest = UINT64_MAX, highest = 0, first = 0, stride = 0, deviation = 0;
    unsigned active = 0, first_lane = 0, count = 0;
    uint32_t *lines = print->now->numbers;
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
    compare_lines(print);
}

INLINE uint64_t lower(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

INLINE uint64_t higher(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* AVX2's gather of four doubles is most of what the model sees, and has a shorter way. */
INLINE bool is_plain_four(const struct shape_execution *execution, const struct shape_lines *before)
{
    const uint64_t *at = execution->addresses;
    return execution->lanes == 4 && execution->mask == 15 && execution->element_size == 8 &&
           before->count == 4 && (at[0] | at[1] | at[2] | at[3]) % 8 == 0;
}

INLINE four turned(four lines)
{
    return __builtin_shufflevector(lines, lines, 1, 2, 3, 0);
}

INLINE four_flags within_a_page(four one, four other)
{
    return (four_flags)(one + PAGE_LINES + (1U << 31) - other) <= INT32_MIN + 2 * PAGE_LINES;
}

/* In a large table, where the model has most else to do, this is the rule. */
INLINE bool lie_far_apart(four line, four before)
{
    four_flags close =
        within_a_page(line, turned(line)) | within_a_page(line, turned(turned(line)));
#pragma GCC unroll 4
    for (unsigned turn = 0; turn < 4; turn++, before = turned(before))
        close |= within_a_page(line, before);
    return !__builtin_ia32_movmskps((four_floats)close);
}

INLINE void measure_four(struct footprint *print, const uint64_t *at)
{
    uint64_t stride = at[1] - at[0];
    print->active = print->now->count = 4;
    print->lowest = lower(lower(at[0], at[1]), lower(at[2], at[3]));
    print->highest = higher(higher(at[0], at[1]), higher(at[2], at[3])) + 7;
    print->is_even = !((at[2] - at[1] - stride) | (at[3] - at[2] - stride));
    print->stride = (int64_t)stride;

    four line = {at[0] / SHAPE_LINE_SIZE, at[1] / SHAPE_LINE_SIZE, at[2] / SHAPE_LINE_SIZE,
                 at[3] / SHAPE_LINE_SIZE},
         before;
    __builtin_memcpy(&before, print->before->numbers, sizeof before);
    __builtin_memcpy(print->now->numbers, &line, sizeof line);
    if (print->highest - print->lowest >= LARGE_TABLE && lie_far_apart(line, before)) {
        print->lines = print->pages = print->new_lines = print->far_lines = print->new_pages = 4;
        print->distinct = 15;
        return;
    }

    struct likeness likeness = {line, line / PAGE_LINES};
    const four_flags has_earlier = {0, -1, -1, -1};
    liken_to_earlier(&likeness, __builtin_shufflevector(line, line, 0, 0, 0, 0), has_earlier);
    liken_to_earlier(&likeness, __builtin_shufflevector(line, line, 0, 0, 1, 1), has_earlier);
    liken_to_earlier(&likeness, __builtin_shufflevector(line, line, 0, 0, 1, 2), has_earlier);
#pragma GCC unroll 4
    for (unsigned turn = 0; turn < 4; turn++, before = turned(before))
        liken_to_before(&likeness, before);
    count_unlike(print, likeness, 0);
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
    if (is_plain_four(execution, print.before))
        measure_four(&print, execution->addresses);
    else
        measure(&print, execution);
    print.now->distinct = print.distinct;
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
