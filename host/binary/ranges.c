#include "host/binary/ranges.h"

#include "host/base/sorting.h"

/* The ranges that have begun, with the highest value on top. */
struct heap {
    struct range *items;
    size_t count;
};

static void heap_push(struct heap *heap, struct range item)
{
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2].value < item.value; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static void heap_pop(struct heap *heap)
{
    struct range item = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        if (child + 1 < heap->count && heap->items[child + 1].value > heap->items[child].value)
            child++;
        if (heap->items[child].value <= item.value)
            break;
        heap->items[at] = heap->items[child];
        at = child;
    }
    heap->items[at] = item;
}

GArray *ranges_new(void)
{
    return g_array_new(false, false, sizeof(struct range));
}

void ranges_add(GArray *ranges, uint64_t start, uint64_t end, uint32_t value)
{
    struct range range = {start, end, value};
    if (start < end)
        g_array_append_val(ranges, range);
}

void ranges_extend(GArray *ranges, uint64_t start, uint64_t end, uint32_t value)
{
    struct range *last = ranges->len ? &g_array_index(ranges, struct range, ranges->len - 1) : NULL;
    if (last && last->end == start && last->value == value)
        last->end = end;
    else
        ranges_add(ranges, start, end, value);
}

void ranges_flatten(GArray *ranges)
{
    sort_by_key(ranges->data, ranges->len, sizeof(struct range));
    size_t count = 0;
    g_autofree struct range *sorted = g_array_steal(ranges, &count);
    struct heap open = {.items = g_new(struct range, count)};
    g_array_set_size(g_array_set_size(ranges, count), 0); /* room for about as many */

    uint64_t at = 0;
    for (size_t next = 0; next < count || open.count > 0;) {
        if (open.count == 0)
            at = sorted[next].start;
        while (next < count && sorted[next].start == at)
            heap_push(&open, sorted[next++]);
        uint64_t end = MIN(open.items[0].end, next < count ? sorted[next].start : UINT64_MAX);
        ranges_extend(ranges, at, end, open.items[0].value);
        at = end;
        while (open.count > 0 && open.items[0].end <= at)
            heap_pop(&open);
    }
    g_free(open.items);
}

/* Or the first, if none does. Unlike bsearch, this has no branch to mispredict. */
static const struct range *last_that_starts_by(const struct range *ranges, size_t count,
                                               uint64_t address)
{
    for (; count > 1; count -= count / 2)
        ranges += ranges[count / 2].start <= address ? count / 2 : 0;
    return ranges;
}

const struct range *ranges_find_among(const struct range *ranges, size_t count, uint64_t address)
{
    const struct range *found = last_that_starts_by(ranges, count, address);
    return count && address >= found->start && address < found->end ? found : NULL;
}

bool ranges_overlap(const GArray *ranges, uint64_t start, uint64_t last)
{
    const struct range *found =
        last_that_starts_by((const struct range *)ranges->data, ranges->len, last);
    return ranges->len && found->start <= last && found->end > start;
}
