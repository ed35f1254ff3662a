/* Calls on the scripted kernel, as the agent would make them. */
#pragma once

#include "tests/unit/assertions.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "mic_agent/machine.h"
#include "tests/card_kernel/world.h"

#define CALL(name, ...) CALL_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define CALL_PADDED(number, a, b, c, d, e, f, ...)                                                 \
    machine_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define ATTR(type_, config_, ...)                                                                  \
    (&(struct perf_event_attr){.type = (type_), .size = 72, .config = (config_), __VA_ARGS__})
#define RAW(config, ...) ATTR(PERF_TYPE_RAW, config, __VA_ARGS__)
#define SOFT(config, ...) ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, __VA_ARGS__)

enum { FILLS = 0x10f6, CODE_FILLS = 0x10f5, PREFETCHES = 0x10c4, MISSES = 0x3, READS = 0x0 };
enum { PID = 700, ANY = -1, NO_GROUP = -1 };

/* Its one thread runs on CPU 1, with a million of each event a second. */
#define STEADY_PROCESS                                                                             \
    "jitter 0\n ipi-us 0\n process 700 500 /program\n threads 1\n rate 0x10f6 1e6\n"               \
    "rate 0x10f5 1e6\n rate 0x10c4 1e6\n rate 0x3 1e6\n"

static inline int try_open(struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    return (int)CALL(perf_event_open, attr, pid, cpu, leader);
}

static inline int open_event(struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    int fd = try_open(attr, pid, cpu, leader);
    assert_true(fd >= 0);
    return fd;
}

static inline void pass_ms(uint64_t milliseconds)
{
    world_run_until(card.now_ns + milliseconds * 1000000);
}

static inline uint64_t count_of(int fd)
{
    uint64_t words[4] = {0};
    assert_true(CALL(read, fd, words, sizeof words) > 0);
    return words[0];
}

static inline long try_map(int fd, long pages)
{
    return CALL(mmap, 0, (1 + pages) * CARD_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
}

static inline struct perf_event_mmap_page *map_ring(int fd, long pages)
{
    long address = try_map(fd, pages);
    assert_true(address > 0);
    return (void *)address;
}

/* Counts the unread records of a type, in a ring that has not wrapped, and finds the last. */
static inline int count_records(const struct perf_event_mmap_page *ring, uint32_t type,
                                const uint64_t **last)
{
    int count = 0;
    for (uint64_t at = ring->data_tail; at < ring->data_head;) {
        const struct perf_event_header *header = (const void *)((char *)ring + CARD_PAGE + at);
        count += header->type == type;
        if (header->type == type && last)
            *last = (const void *)(header + 1);
        at += header->size;
    }
    return count;
}
