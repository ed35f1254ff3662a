#include "tests/card_kernel/polling.h"

#include <errno.h>

#include "tests/card_kernel/command.h"
#include "tests/card_kernel/link.h"
#include "tests/card_kernel/rings.h"
#include "tests/card_kernel/world.h"

struct watch {
    struct epoll *epoll;
    struct event *event;
    struct epoll_event interest;
    bool is_listed;
    TAILQ_ENTRY(watch) in_epoll;
};

struct epoll {
    TAILQ_HEAD(, watch) ready;
};

/* perf_poll never reports a hang-up, and asking clears the answer for all who share the ring.
 * With no ring it returns a signal code, which reads as these two flags. */
static unsigned poll_event(struct event *event)
{
    if (!event->ring)
        return POLLPRI | POLLOUT;
    bool was_ready = event->ring->is_ready;
    event->ring->is_ready = false;
    return was_ready ? POLLIN : 0;
}

static void set_listed(struct watch *watch, bool is_listed)
{
    if (is_listed && !watch->is_listed)
        TAILQ_INSERT_TAIL(&watch->epoll->ready, watch, in_epoll);
    else if (!is_listed && watch->is_listed)
        TAILQ_REMOVE(&watch->epoll->ready, watch, in_epoll);
    watch->is_listed = is_listed;
}

void polling_wake(struct event *root)
{
    root->is_woken = true;
    if (root->watch)
        set_listed(root->watch, true);
}

void polling_forget(struct event *root)
{
    if (root->watch)
        set_listed(root->watch, false);
    root->watch = NULL;
}

/* ep_read_events_proc asks the events too, so a later epoll_wait may find nothing. */
static unsigned poll_epoll(struct epoll *epoll)
{
    for (struct watch *watch; (watch = TAILQ_FIRST(&epoll->ready)); set_listed(watch, false))
        if (poll_event(watch->event) & watch->interest.events)
            return POLLIN;
    return 0;
}

static unsigned poll_scripted(const struct descriptor *descriptor)
{
    if (!descriptor)
        return POLLNVAL;
    if (descriptor->type == DESCRIPTOR_EVENT) {
        descriptor->event->is_woken = false;
        return poll_event(descriptor->event);
    }
    return descriptor->type == DESCRIPTOR_EPOLL ? poll_epoll(descriptor->epoll) : POLLIN | POLLOUT;
}

static bool is_real(const struct descriptor *descriptor)
{
    return descriptor && descriptor->type == DESCRIPTOR_REAL;
}

/* Time stands still while only the host can end the wait, or while it is behind with the link. */
static void poll_real(struct pollfd *fds, unsigned count, bool may_block)
{
    g_autofree struct pollfd *real = g_new(struct pollfd, count);
    bool awaits_host = false;
    for (unsigned i = 0; i < count; i++) {
        const struct descriptor *descriptor = descriptors_find(fds[i].fd);
        real[i] = (struct pollfd){is_real(descriptor) ? descriptor->real : -1, fds[i].events};
        if (is_real(descriptor) && descriptor->is_link && (fds[i].events & POLLOUT)) {
            awaits_host = link_has_room();
            may_block = false;
            if (!awaits_host)
                real[i].events &= ~POLLOUT;
        }
    }
    poll(real, count, may_block || awaits_host ? -1 : 0);
    for (unsigned i = 0; i < count; i++)
        if (real[i].fd >= 0)
            fds[i].revents = real[i].revents;
}

static bool is_woken(const struct pollfd *fds, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const struct descriptor *descriptor = descriptors_find(fds[i].fd);
        if (descriptor && descriptor->type == DESCRIPTOR_EVENT && descriptor->event->is_woken)
            return true;
        if (descriptor && descriptor->type == DESCRIPTOR_EPOLL &&
            !TAILQ_EMPTY(&descriptor->epoll->ready))
            return true;
    }
    return false;
}

static long look(struct pollfd *fds, unsigned count, bool at_scripted, bool may_block)
{
    long ready = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct descriptor *descriptor = descriptors_find(fds[i].fd);
        fds[i].revents = 0;
        if (at_scripted && fds[i].fd >= 0 && !is_real(descriptor))
            fds[i].revents = (short)(poll_scripted(descriptor) & (fds[i].events | POLLNVAL));
        may_block = may_block && !fds[i].revents;
    }
    poll_real(fds, count, may_block);
    for (unsigned i = 0; i < count; i++)
        ready += fds[i].revents != 0;
    return ready;
}

static void sit_out_stall(void)
{
    if (card.now_ns - card.boot_ns >= card.scenario.stall_from_ns)
        world_run_until(card.boot_ns + card.scenario.stall_until_ns);
}

/* A timeout ends only on a tick. */
long polling_poll(struct pollfd *fds, unsigned count, int timeout_ms)
{
    if (count > card.own.descriptors.rlim_cur)
        return -EINVAL;
    uint64_t deadline_ns = timeout_ms < 0 ? UINT64_MAX
                           : timeout_ms   ? world_tick_from(card.now_ns + timeout_ms * 1000000L)
                                          : card.now_ns;
    for (bool is_awake = true;; is_awake = card.now_ns >= deadline_ns || is_woken(fds, count)) {
        command_watch();
        long ready = look(fds, count, is_awake, timeout_ms < 0 && !command_is_running());
        if (ready || card.now_ns >= deadline_ns)
            return ready;
        world_step(deadline_ns);
        sit_out_stall();
    }
}

long polling_create(int flags)
{
    if (flags & ~EPOLL_CLOEXEC)
        card_fail("Linux 2.6.38 lacks the epoll flags %#x", flags);
    struct epoll *epoll = card_allocate(sizeof *epoll);
    TAILQ_INIT(&epoll->ready);
    return descriptors_add((struct descriptor){DESCRIPTOR_EPOLL, flags != 0, .epoll = epoll}, 0);
}

static struct epoll *find_epoll(int fd)
{
    const struct descriptor *descriptor = descriptors_find(fd);
    return descriptor && descriptor->type == DESCRIPTOR_EPOLL ? descriptor->epoll : NULL;
}

long polling_control(int epoll_fd, int operation, int fd, const struct epoll_event *interest)
{
    struct epoll *epoll = find_epoll(epoll_fd);
    struct event *event = descriptors_event(fd);
    if (!epoll || !descriptors_find(fd))
        return -EBADF;
    if (!event || operation == EPOLL_CTL_MOD || (event->watch && event->watch->epoll != epoll))
        card_fail("epoll is scripted only for adding events to one set, and removing them");
    if ((operation == EPOLL_CTL_ADD) == (event->watch != NULL))
        return event->watch ? -EEXIST : -ENOENT;
    polling_forget(event);
    if (operation != EPOLL_CTL_ADD)
        return 0;
    if (interest->events & (EPOLLEXCLUSIVE | EPOLLWAKEUP))
        card_fail("Linux 2.6.38 lacks the epoll events %#x", interest->events);
    event->watch = card_allocate(sizeof *event->watch);
    *event->watch = (struct watch){epoll, event, *interest};
    set_listed(event->watch, poll_event(event) & interest->events);
    return 0;
}

long polling_wait(int epoll_fd, struct epoll_event *events, int limit, int timeout_ms)
{
    struct epoll *epoll = find_epoll(epoll_fd);
    if (!epoll)
        return -EBADF;
    if (timeout_ms)
        card_fail("waiting in epoll_wait is not scripted");
    int count = 0;
    for (struct watch *watch; count < limit && (watch = TAILQ_FIRST(&epoll->ready));) {
        set_listed(watch, false);
        unsigned ready = poll_event(watch->event) & watch->interest.events;
        if (ready)
            events[count++] = (struct epoll_event){ready, watch->interest.data};
    }
    return count;
}
