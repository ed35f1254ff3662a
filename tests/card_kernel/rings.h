/* The rings that events write to, and the locked memory that they take. Errors are -errno. */
#pragma once

#include "tests/card_kernel/events.h"

struct ring {
    struct perf_event_mmap_page *control;
    uint64_t *words;
    uint64_t size, head;
    uint64_t watermark, woken_at;
    uint64_t lost; /* since the last record that fitted */
    unsigned samples_since_wakeup;
    bool is_writable, is_ready;
    long own_locked_pages;
};

long rings_map(struct event *event, size_t length, int protection, int flags, long offset);

/* False if no ring is mapped there. */
bool rings_unmap(void *address, size_t length);

/* PERF_EVENT_IOC_SET_OUTPUT; `target` may be NULL. */
long rings_redirect(struct event *event, struct event *target);

/* Writes whole records for a root event that has a ring, or counts one as lost. */
bool rings_write(struct event *root, const uint64_t *words, size_t count, bool is_sample);
