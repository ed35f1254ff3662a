#include "mic_agent/rings.h"

#include <linux/eventpoll.h>
#include <linux/mman.h>
#include <linux/resource.h>

#include "mic_agent/counters.h"
#include "mic_agent/link.h"
#include "mic_agent/pack.h"
#include "mic_agent/sideband.h"
#include "mic_agent/sys.h"

/* With less room than this, a sample and the loss notice ahead of it may not have fitted. */
enum { NEARLY_FULL_BYTES = 128 };

static struct ring rings[WIRE_CPU_LIMIT];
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

static long map_all(uint32_t pages)
{
    size_t data_size = (size_t)pages * SYS_PAGE_SIZE;
    for (size_t i = 0; i < ring_count; i++) {
        long address = SYS(mmap, 0, SYS_PAGE_SIZE + data_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                           rings[i].fd);
        if (address < 0) {
            while (i--)
                SYS(munmap, rings[i].control, SYS_PAGE_SIZE + data_size);
            return address;
        }
        rings[i].control = (void *)address;
        rings[i].data = (uint8_t *)address + SYS_PAGE_SIZE; /* data_offset is 0 on the card */
        rings[i].mask = data_size - 1;
    }
    return 0;
}

static long connect_counter(const struct counter *counter, int epoll_fd)
{
    int owner = ring_of_cpu[counter->cpu]->fd;
    long error =
        counter->fd == owner ? 0 : SYS(ioctl, counter->fd, PERF_EVENT_IOC_SET_OUTPUT, owner);

    /* The card wakes only the counter that wrote. Edges, because a counter whose task has ended
     * stays ready for ever. */
    struct epoll_event interest = {.events = EPOLLIN | EPOLLET};
    return error ? error : SYS(epoll_ctl, epoll_fd, EPOLL_CTL_ADD, counter->fd, &interest);
}

bool rings_map(uint32_t *pages, int epoll_fd, struct wire_failed *failure)
{
    size_t count;
    const struct counter *counters = counters_all(&count);
    for (const struct counter *counter = counters; counter < counters + count; counter++) {
        if (counter->plan->role == WIRE_ROLE_SAMPLE && !ring_of_cpu[counter->cpu]) {
            rings[ring_count] = (struct ring){.cpu = counter->cpu, .fd = counter->fd};
            ring_of_cpu[counter->cpu] = &rings[ring_count++];
        }
    }

    long error;
    while (((error = map_all(*pages)) == -EPERM || error == -ENOMEM) && *pages > 1)
        *pages /= 2;
    for (size_t i = 0; i < count && !error; i++)
        if (counters[i].plan->role == WIRE_ROLE_SAMPLE)
            error = connect_counter(&counters[i], epoll_fd);

    struct rlimit locked = {0};
    SYS(getrlimit, RLIMIT_MEMLOCK, &locked);
    *failure = (struct wire_failed){.step = WIRE_STEP_RING,
                                    .error = -error,
                                    .needed = ring_count * (*pages + 1) * SYS_PAGE_SIZE,
                                    .limit = locked.rlim_cur};
    return !error;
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
        sideband_scan(ring, read_head(ring), sample_type);

    for (struct ring *ring = rings; ring < end; ring++) {
        uint64_t old_tail = ring->tail;
        if (old_tail == ring->horizon)
            continue;
        pack_samples(ring, sample_type);
        publish_tail(ring);
        uint64_t head = read_head(ring);
        if (head - old_tail + NEARLY_FULL_BYTES > ring->mask)
            ring->full_at = head;
    }
}

void rings_report_unannounced_loss(void)
{
    for (size_t i = 0; i < ring_count; i++) {
        struct wire_loss loss = {
            .cpu = rings[i].cpu, .throttled_event = WIRE_NONE, .unannounced = true};
        if (rings[i].full_at && rings[i].full_at == rings[i].tail)
            LINK_SEND(WIRE_LOSS, &loss);
    }
}
