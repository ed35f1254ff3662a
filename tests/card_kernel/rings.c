#include "tests/card_kernel/rings.h"

#include <errno.h>
#include <sys/mman.h>

#include "tests/card_kernel/polling.h"

static long pages_of(const struct ring *ring)
{
    return (long)(ring->size / CARD_PAGE) + 1;
}

static void destroy_ring(void *object)
{
    struct ring *ring = object;
    munmap(ring->control, pages_of(ring) * CARD_PAGE);
    g_free(ring);
}

/* perf_mmap charges the process with all of the user's excess, each time. */
static long lock_pages(long pages)
{
    long allowance = (long)card.scenario.mlock_kb / 4 * card.cpu_count;
    long excess = MAX(card.user_locked_pages + pages - allowance, 0);
    if (card.own_locked_pages + excess > (long)(card.own.locked_memory.rlim_cur / CARD_PAGE) &&
        card.scenario.paranoid > -1 && !card_is_root())
        return -EPERM;
    card.user_locked_pages += pages;
    card.own_locked_pages += excess;
    card.figures.most_locked_pages = MAX(card.figures.most_locked_pages, card.user_locked_pages);
    return excess;
}

long rings_map(struct event *event, size_t length, int protection, int flags, long offset)
{
    long pages = (long)((length + CARD_PAGE - 1) / CARD_PAGE);
    if ((event->cpu == -1 && event->attr->inherit) || !(flags & MAP_SHARED) || offset || !pages ||
        ((pages - 1) & (pages - 2)))
        return -EINVAL;
    if (event->ring)
        card_fail("mapping an event that has a ring already is not scripted");
    long excess = lock_pages(pages);
    if (excess < 0)
        return excess;

    char *memory =
        mmap(NULL, pages * CARD_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        card_fail("no memory for a ring of %ld pages", pages);
    uint64_t size = (pages - 1) * CARD_PAGE;

    /* The watermark flag is ignored: one number serves as bytes here and as samples later. */
    event->ring = card_keep(g_new(struct ring, 1), destroy_ring);
    *event->ring = (struct ring){.control = (void *)memory,
                                 .words = (void *)(memory + CARD_PAGE),
                                 .size = size,
                                 .watermark = MIN(size, event->attr->wakeup_watermark) ?: size / 2,
                                 .is_writable = protection & PROT_WRITE,
                                 .own_locked_pages = excess};
    event->mapping_count++;
    event->references++;
    g_ptr_array_add(card.mappings, event);
    return (long)memory;
}

bool rings_unmap(void *address, size_t length)
{
    for (guint i = 0; i < card.mappings->len; i++) {
        struct event *event = card.mappings->pdata[i];
        struct ring *ring = event->ring;
        if (ring->control != address)
            continue;
        if (length != (size_t)pages_of(ring) * CARD_PAGE)
            card_fail("unmapping part of a ring is not scripted");
        card.user_locked_pages -= pages_of(ring);
        card.own_locked_pages -= ring->own_locked_pages;

        /* Events that were redirected to it write on where nobody reads. */
        mprotect(address, length, PROT_NONE);
        ring->size = 0;
        event->ring = NULL;
        event->mapping_count--;
        g_ptr_array_remove_index_fast(card.mappings, i);
        events_release(event);
        return true;
    }
    return false;
}

/* A task's hardware and software events are in different contexts, so without a CPU they cannot
 * share a ring. */
long rings_redirect(struct event *event, struct event *target)
{
    if (event->mapping_count)
        return -EINVAL;
    if (target && (target == event || target->cpu != event->cpu || !target->ring ||
                   (event->cpu == -1 && target->context != event->context)))
        return -EINVAL;
    event->ring = target ? target->ring : NULL;
    return 0;
}

/* It goes by the bytes written, however few of them are unread. */
static bool is_time_to_wake(struct ring *ring, const struct event *root, bool is_sample)
{
    bool wakes = ring->head - ring->woken_at > ring->watermark;
    if (wakes)
        ring->woken_at += ring->watermark;
    if (is_sample && root->attr->wakeup_events &&
        ++ring->samples_since_wakeup >= root->attr->wakeup_events) {
        ring->samples_since_wakeup = 0;
        wakes = true;
    }
    return wakes;
}

bool rings_write(struct event *root, const uint64_t *words, size_t count, bool is_sample)
{
    struct ring *ring = root->ring;
    if (!ring->size)
        return false;
    uint64_t unread = (ring->head - ring->control->data_tail) & (ring->size - 1);
    if (ring->is_writable && unread + 8 * count >= ring->size) {
        ring->lost++;
        card.figures.lost++;
        return false;
    }
    uint64_t first = ring->head / 8, mask = ring->size / 8 - 1;
    for (size_t i = 0; i < count; i++)
        ring->words[(first + i) & mask] = words[i];
    ring->head += 8 * count;
    ring->control->data_head = ring->head;
    ring->lost = 0;
    if (is_time_to_wake(ring, root, is_sample)) {
        ring->is_ready = true;
        polling_wake(root);
    }
    return true;
}
