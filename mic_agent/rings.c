#include "mic_agent/rings.h"

#include <linux/eventpoll.h>
#include <linux/mman.h>
#include <linux/resource.h>

#include "mic_agent/counters.h"
#include "mic_agent/followed.h"
#include "mic_agent/link.h"
#include "mic_agent/pack.h"
#include "mic_agent/rescan.h"
#include "mic_agent/sideband.h"
#include "mic_agent/sys.h"

enum { RING_LIMIT = 1 << 16 };

static struct ring rings[RING_LIMIT];
static size_t ring_count;
static struct ring *ring_of_cpu[WIRE_CPU_LIMIT];

/* x86 keeps loads in order and stores behind loads, so only the compiler needs a barrier. That is
 * as well, since KNC has no fence instructions. */
static uint64_t read_head(const struct ring *ring)
{
    uint64_t head = ring->control->data_head;
    __asm__ volatile("" : : : "memory");
    return head;
}

static void publish_tail(const struct ring *ring)
{
    __asm__ volatile("" : : : "memory");
    ring->control->data_tail = ring->tail;
}

static void unmap(const struct ring *ring)
{
    SYS(munmap, ring->control, SYS_PAGE_SIZE + ring->mask + 1);
}

static long add_ring(const struct counter *counter, uint32_t pages)
{
    size_t data_size = (size_t)pages * SYS_PAGE_SIZE;
    long address = ring_count == RING_LIMIT ? -ENOMEM
                                            : SYS(mmap, 0, SYS_PAGE_SIZE + data_size,
                                                  PROT_READ | PROT_WRITE, MAP_SHARED, counter->fd);
    if (address < 0)
        return address;
    struct ring *ring = &rings[ring_count++];
    *ring = (struct ring){.control = (void *)address,
                          .data = (uint8_t *)address + SYS_PAGE_SIZE, /* the card gives no offset */
                          .mask = data_size - 1,
                          .fd = counter->fd,
                          .task = counter->cpu == WIRE_NONE ? counter->task : WIRE_NONE,
                          .cpu = counter->cpu};
    if (counter->cpu != WIRE_NONE)
        ring_of_cpu[counter->cpu] = ring;
    return 0;
}

static bool joins(const struct counter *counter, const struct ring *ring)
{
    return ring && SYS(ioctl, counter->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;
}

/* Before Linux 6.2 a thread's hardware and software counters cannot share a ring. */
static bool joins_a_ring(const struct counter *counter)
{
    if (counter->cpu != WIRE_NONE)
        return joins(counter, ring_of_cpu[counter->cpu]);
    for (size_t i = ring_count; i-- && rings[i].task == counter->task;)
        if (joins(counter, &rings[i]))
            return true;
    return false;
}

static bool writes_records(const struct counter *counter, int tid)
{
    return counter->plan->role == WIRE_ROLE_SAMPLE &&
           (tid == COUNTERS_ALL_TASKS || counter->task == tid);
}

static long map_all(int tid, uint32_t pages)
{
    size_t count, first = ring_count;
    const struct counter *counters = counters_all(&count);
    long error = 0;
    for (const struct counter *counter = counters; counter < counters + count && !error; counter++)
        if (writes_records(counter, tid) && !joins_a_ring(counter))
            error = add_ring(counter, pages);
    if (!error)
        return 0;

    /* A ring lives on for as long as a counter writes to it. */
    for (const struct counter *counter = counters; counter < counters + count; counter++)
        if (writes_records(counter, tid))
            SYS(ioctl, counter->fd, PERF_EVENT_IOC_SET_OUTPUT, -1);
    while (ring_count > first) {
        unmap(&rings[--ring_count]);
        if (rings[ring_count].task == WIRE_NONE)
            ring_of_cpu[rings[ring_count].cpu] = NULL;
    }
    return error;
}

bool rings_map(int tid, uint32_t *pages, int epoll_fd, struct wire_failed *failure)
{
    long error;
    while (((error = map_all(tid, *pages)) == -EPERM || error == -ENOMEM) && *pages > 1)
        *pages /= 2;

    /* The card wakes only the counter that wrote. Edges, because a counter whose task has ended
     * stays ready for ever. */
    struct epoll_event interest = {.events = EPOLLIN | EPOLLET};
    size_t count;
    const struct counter *counters = counters_all(&count);
    for (const struct counter *counter = counters; counter < counters + count && !error; counter++)
        if (writes_records(counter, tid))
            error = SYS(epoll_ctl, epoll_fd, EPOLL_CTL_ADD, counter->fd, &interest);

    struct rlimit locked = {0};
    SYS(getrlimit, RLIMIT_MEMLOCK, &locked);
    *failure =
        (struct wire_failed){.step = WIRE_STEP_RING, .error = -error, .limit = locked.rlim_cur};
    return !error;
}

/* The next wake-up comes half a ring later, so this leaves a quarter to spare. */
bool rings_are_filling(void)
{
    for (const struct ring *ring = rings; ring < rings + ring_count; ring++)
        if (read_head(ring) - ring->tail > ring->mask / 4)
            return true;
    return false;
}

void rings_drain(void)
{
    struct ring *end = rings + ring_count;
    uint64_t sample_type = counters_sample_type();

    /* Whatever led to a sample was written before it, perhaps on another CPU. So once the horizon
     * is fixed in every ring, a look at all of them finds every mapping that its samples need. */
    for (struct ring *ring = rings; ring < end; ring++)
        ring->horizon = read_head(ring);
    for (struct ring *ring = rings; ring < end; ring++)
        ring->head = read_head(ring);
    for (bool grew = followed_filters(); grew;) {
        grew = false;
        for (struct ring *ring = rings; ring < end; ring++)
            grew |= sideband_follow_children(ring);
    }
    for (struct ring *ring = rings; ring < end; ring++)
        sideband_scan(ring, sample_type);
    followed_settle();
    rescan_if_due();

    for (struct ring *ring = rings; ring < end; ring++) {
        uint64_t old_tail = ring->tail;
        if (old_tail == ring->horizon)
            continue;
        pack_samples(ring, sample_type);
        publish_tail(ring);
        uint64_t head = read_head(ring);
        if (ring_is_full(ring, old_tail, head))
            ring->full_at = head;
    }
}

/* The kernel announces a loss only ahead of the next record, so never one at the very end. */
static void report_unannounced_loss(const struct ring *ring)
{
    struct wire_loss loss = {.cpu = ring->cpu, .throttled_event = WIRE_NONE, .unannounced = true};
    if (ring->full_at && ring->full_at == ring->tail)
        LINK_SEND(WIRE_LOSS, &loss);
}

static bool is_drained(int tid)
{
    for (const struct ring *ring = rings; ring < rings + ring_count; ring++)
        if (ring->task == tid && ring->tail != read_head(ring))
            return false;
    return true;
}

int rings_ended_thread(void)
{
    for (const struct ring *ring = rings; ring < rings + ring_count; ring++)
        if (ring->has_ended && is_drained(ring->task))
            return ring->task;
    return 0;
}

int rings_cpu_of(int tid)
{
    for (const struct ring *ring = rings; ring < rings + ring_count; ring++)
        if (ring->task == tid && ring->cpu != WIRE_NONE)
            return ring->cpu;
    return WIRE_NONE;
}

void rings_close(int tid)
{
    size_t kept = 0;
    for (const struct ring *ring = rings; ring < rings + ring_count; ring++) {
        if (tid == COUNTERS_ALL_TASKS || ring->task == tid) {
            report_unannounced_loss(ring);
            unmap(ring);
        } else {
            rings[kept++] = *ring;
        }
    }
    ring_count = kept;
}
