#include "host/base/sorting.h"

#include <stdbool.h>

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

static inline __attribute__((always_inline)) void
sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, size_t words, unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i * words] >> shift) % DIGITS + 1]++;
    for (unsigned digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++, from += words)
        memcpy(to + starts[(*from >> shift) % DIGITS]++ * words, from, words * sizeof *from);
}

void sort_by_key(void *items, size_t count, size_t size)
{
    size_t words = size / sizeof(uint64_t);
    uint64_t *from = items, differing = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= from[i * words] ^ from[0];
        is_sorted &= from[i * words] >= from[(i - 1) * words];
    }
    if (is_sorted)
        return;

    g_autofree uint64_t *spare = g_malloc_n(count, size);
    for (uint64_t *to = spare; differing; to = to == spare ? items : spare) {
        unsigned shift = __builtin_ctzll(differing);
        /* With a constant size, an item is copied without a call. */
        if (words == 1)
            sort_by_digit(from, to, count, 1, shift);
        else if (words == 2)
            sort_by_digit(from, to, count, 2, shift);
        else if (words == 3)
            sort_by_digit(from, to, count, 3, shift);
        else
            sort_by_digit(from, to, count, words, shift);
        differing &= ~((DIGITS - 1ULL) << shift);
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * size);
}

/* In place, since the items are large: each move fills the gap that the last one left. */
void sort_arrange(GArray *items, const struct keyed *order, guint count)
{
    enum { AWAITED = 1, FILLED = 2 };
    size_t size = g_array_get_element_size(items);
    g_autofree uint8_t *marks = g_malloc0(items->len + 1);
    g_autofree char *displaced = g_malloc(size);
    for (guint i = 0; i < count; i++)
        marks[order[i].index] = AWAITED;

    /* First the chains that start on an item that nothing needs, and then the cycles. */
    for (int starts = 0; starts <= AWAITED; starts++) {
        for (guint first = 0; first < count; first++) {
            if (marks[first] != starts)
                continue;
            memcpy(displaced, items->data + first * size, size);
            for (guint at = first; at < count && !(marks[at] & FILLED); at = order[at].index) {
                guint from = order[at].index;
                memcpy(items->data + at * size,
                       from == first ? displaced : items->data + from * size, size);
                marks[at] |= FILLED;
            }
        }
    }
    g_array_set_size(items, count);
}
