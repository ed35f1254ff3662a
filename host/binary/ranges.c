#include "host/binary/ranges.h"

#include "host/base/order.h"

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

static int compare_starts(const void *a, const void *b)
{
    return ORDER(((const struct range *)a)->start, ((const struct range *)b)->start);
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
    g_array_sort(ranges, compare_starts);
    size_t count = 0;
    g_autofree struct range *sorted = g_array_steal(ranges, &count);
    struct heap open = {.items = g_new(struct range, count)};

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

const struct range *ranges_find(const GArray *ranges, uint64_t address)
{
    if (ranges->len == 0)
        return NULL;
    /* Unlike bsearch, this has no branch to mispredict. */
    const struct range *found = (const struct range *)ranges->data;
    for (guint count = ranges->len; count > 1; count -= count / 2)
        found += found[count / 2].start <= address ? count / 2 : 0;
    return address >= found->start && address < found->end ? found : NULL;
}
