/* One CPU's or one thread's perf ring, as the readers of its records see it. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Positions count bytes from the start of the recording and never wrap. */
struct ring {
    volatile struct perf_event_mmap_page *control;
    const uint8_t *data;
    uint64_t mask;
    uint64_t tail;    /* samples before this are packed */
    uint64_t horizon; /* samples before this belong to the current round */
    uint64_t scanned; /* other records before this are reported */
    uint64_t head;    /* and those before this are due */
    uint64_t full_at; /* the head when the ring was last full */
    int fd;
    int task;       /* WIRE_NONE for a CPU's ring */
    int cpu;        /* in a thread's ring, that of its latest sample */
    bool has_ended; /* its thread has exited */
};

/* Where a sample has its fields. Id, CPU and period follow the time, if they were asked for. */
enum { SAMPLE_ADDRESS = 8, SAMPLE_THREAD = 16, SAMPLE_TIME = 24, SAMPLE_REST = 32 };

/* With less room than this, a sample and the loss notice ahead of it may not have fitted. */
static inline bool ring_is_full(const struct ring *ring, uint64_t tail, uint64_t head)
{
    const uint64_t least_room = 128;
    return head - tail + least_room > ring->mask;
}

/* Records are made of aligned words, so none is split by the end of the ring. */
static inline uint64_t ring_word(const struct ring *ring, uint64_t position)
{
    return *(const uint64_t *)(ring->data + (position & ring->mask));
}

static inline uint32_t record_type(uint64_t header)
{
    return (uint32_t)header;
}

static inline uint16_t record_misc(uint64_t header)
{
    return (uint16_t)(header >> 32);
}

static inline uint16_t record_size(uint64_t header)
{
    return (uint16_t)(header >> 48);
}
