#include "host/capture/address_spaces.h"

#include <stdbool.h>

#include "host/base/numbering.h"
#include "host/base/order.h"

enum {
    PAGE_BITS = 12,
    ANSWER_BITS = 12,
    SHORTCUT_BITS = 10,
    ANCESTOR_LIMIT = 256,
    CLOCK_SKEW_NS = 20000000, /* on a card, the clocks of two CPUs differ by up to a 10 ms tick */
};

struct change {
    uint64_t time;
    enum { CHANGE_MAP, CHANGE_FORK, CHANGE_EXEC } kind;
    int32_t parent;
    struct mapping mapping;
};

struct history {
    GArray *changes;
    uint32_t sorted;     /* so many are in order of time; the rest as they came */
    uint32_t edition;    /* rises when sorting moves changes */
    uint32_t last_count; /* what count_until gave last */
    uint64_t latest_time;
};

/* Of the first `searched` changes, number `found` is the last that decides what a page holds.
 * This keeps a long history from being searched again for each sample. */
struct answer {
    uint64_t page;
    int32_t pid;
    uint32_t edition, searched, found; /* found counts from 1; 0 is none */
};

/* What a page held over a stretch of time, for as long as no change is added anywhere. */
struct shortcut {
    uint64_t page, first_time, further_ns, change_count;
    const struct mapping *mapping;
    int32_t pid;
};

struct address_spaces {
    struct numbering histories;
    uint64_t change_count;
    struct answer answers[1 << ANSWER_BITS];
    struct shortcut shortcuts[1 << SHORTCUT_BITS];
};

struct address_spaces *address_spaces_new(void)
{
    struct address_spaces *spaces = g_new0(struct address_spaces, 1);
    numbering_init(&spaces->histories, sizeof(struct history));
    return spaces;
}

void address_spaces_free(struct address_spaces *spaces)
{
    if (!spaces)
        return;
    for (uint32_t i = 0; i < spaces->histories.count; i++)
        g_array_unref(((struct history *)numbering_value(&spaces->histories, i))->changes);
    numbering_clear(&spaces->histories);
    g_free(spaces);
}

static const struct change *change_at(const struct history *history, uint32_t index)
{
    return &g_array_index(history->changes, struct change, index);
}

/* How many of the sorted changes had happened by then. */
static uint32_t count_until(struct history *history, uint64_t time)
{
    uint32_t low = history->last_count, high = history->sorted;
    if ((!low || change_at(history, low - 1)->time <= time) &&
        (low == high || change_at(history, low)->time > time))
        return low;
    for (low = 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (change_at(history, middle)->time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return history->last_count = low;
}

static void add_change(struct address_spaces *spaces, int32_t pid, struct change change)
{
    struct history *history = numbering_at(&spaces->histories, (uint32_t)pid);
    if (!history->changes)
        history->changes = g_array_new(false, false, sizeof change);

    /* What was read from /proc has no time, and is later than all that is known. */
    change.time = change.time ?: history->latest_time;
    history->sorted +=
        history->sorted == history->changes->len && change.time >= history->latest_time;
    history->latest_time = MAX(history->latest_time, change.time);
    g_array_append_val(history->changes, change);
    spaces->change_count++;
}

static int compare_times(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    return ORDER(((const struct change *)left)->time, ((const struct change *)right)->time);
}

/* Only when it is asked about: putting each late change in its place would take quadratic time. */
static void sort_history(struct history *history)
{
    uint64_t earliest = UINT64_MAX;
    for (uint32_t i = history->sorted; i < history->changes->len; i++)
        earliest = MIN(earliest, change_at(history, i)->time);
    uint32_t first = count_until(history, earliest);
    g_qsort_with_data(change_at(history, first), (int)(history->changes->len - first),
                      sizeof(struct change), compare_times, NULL); /* which is stable */
    history->sorted = history->changes->len;
    history->edition++;
}

void address_spaces_map(struct address_spaces *spaces, int32_t pid, uint64_t time,
                        const struct mapping *mapping)
{
    add_change(spaces, pid, (struct change){.time = time, .kind = CHANGE_MAP, .mapping = *mapping});
}

void address_spaces_fork(struct address_spaces *spaces, int32_t pid, uint64_t time, int32_t parent)
{
    add_change(spaces, pid, (struct change){.time = time, .kind = CHANGE_FORK, .parent = parent});
}

void address_spaces_exec(struct address_spaces *spaces, int32_t pid, uint64_t time)
{
    add_change(spaces, pid, (struct change){.time = time, .kind = CHANGE_EXEC});
}

static bool decides(const struct change *change, uint64_t address)
{
    return change->kind != CHANGE_MAP || address - change->mapping.start < change->mapping.size;
}

static size_t slot_of(int32_t pid, uint64_t page, unsigned bits)
{
    return (page ^ (uint64_t)pid << 36) * 0x9e3779b97f4a7c15 >> (64 - bits);
}

static const struct change *last_deciding(struct address_spaces *spaces,
                                          const struct history *history, int32_t pid,
                                          uint32_t count, uint64_t address)
{
    uint64_t page = address >> PAGE_BITS;
    struct answer *answer = &spaces->answers[slot_of(pid, page, ANSWER_BITS)];
    if (answer->page != page || answer->pid != pid || answer->edition != history->edition ||
        answer->found > count)
        *answer = (struct answer){.page = page, .pid = pid, .edition = history->edition};

    uint32_t found = count;
    while (found > answer->searched && !decides(change_at(history, found - 1), address))
        found--;
    if (found > answer->searched)
        answer->found = found;
    answer->searched = MAX(answer->searched, count);
    return answer->found ? change_at(history, answer->found - 1) : NULL;
}

/* A sample's stamp can fall before that of the change that it came after. */
static const struct change *soon_deciding(const struct history *history, uint32_t count,
                                          uint64_t time, uint64_t address)
{
    for (; count < history->changes->len; count++) {
        const struct change *change = change_at(history, count);
        if (change->time - time > CLOCK_SKEW_NS)
            break;
        if (change->kind != CHANGE_EXEC && decides(change, address))
            return change;
    }
    return NULL;
}

/* The time between the changes on either side of a sample, in which it would have got the same. */
static void bound(struct shortcut *shortcut, const struct history *history, uint32_t count)
{
    uint64_t last_time = count < history->sorted ? change_at(history, count)->time - 1 : UINT64_MAX;
    shortcut->first_time = change_at(history, count - 1)->time;
    shortcut->further_ns = last_time - shortcut->first_time;
}

/* Not inlined, so that the shortcut saves no registers. */
G_GNUC_NO_INLINE static const struct mapping *search(struct address_spaces *spaces, int32_t pid,
                                                     uint64_t time, uint64_t address,
                                                     struct shortcut *shortcut)
{
    *shortcut = (struct shortcut){address >> PAGE_BITS, time, 0, spaces->change_count, NULL, pid};
    for (int ancestors = 0; ancestors < ANCESTOR_LIMIT; ancestors++) {
        uint32_t index = numbering_find(&spaces->histories, (uint32_t)pid);
        if (index == NUMBERING_NONE)
            break;
        struct history *history = numbering_value(&spaces->histories, index);
        if (history->sorted < history->changes->len)
            sort_history(history);
        uint32_t count = count_until(history, time);
        const struct change *change = last_deciding(spaces, history, pid, count, address);
        if (!change || change->kind == CHANGE_EXEC)
            change = soon_deciding(history, count, time, address);
        else if (!ancestors)
            bound(shortcut, history, count);
        if (!change)
            break;
        if (change->kind == CHANGE_MAP)
            return shortcut->mapping = &change->mapping;
        pid = change->parent;
        time = change->time;
    }
    return NULL;
}

const struct mapping *address_spaces_find(struct address_spaces *spaces, int32_t pid, uint64_t time,
                                          uint64_t address)
{
    uint64_t page = address >> PAGE_BITS;
    struct shortcut *shortcut = &spaces->shortcuts[slot_of(pid, page, SHORTCUT_BITS)];
    if (shortcut->page == page && shortcut->pid == pid &&
        shortcut->change_count == spaces->change_count &&
        time - shortcut->first_time <= shortcut->further_ns)
        return shortcut->mapping;
    return search(spaces, pid, time, address, shortcut);
}
