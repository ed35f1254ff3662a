/* poll and epoll, which are where virtual time passes. Errors are -errno. */
#pragma once

#include <poll.h>
#include <sys/epoll.h>

#include "tests/card_kernel/events.h"

long polling_poll(struct pollfd *fds, unsigned count, int timeout_ms);

long polling_create(int flags);
long polling_control(int epoll_fd, int operation, int fd, const struct epoll_event *interest);
long polling_wait(int epoll_fd, struct epoll_event *events, int limit, int timeout_ms);

/* Wakes only those who wait on this event, whoever owns its ring. */
void polling_wake(struct event *root);

/* Takes an event that is gone out of its epoll set. */
void polling_forget(struct event *root);
