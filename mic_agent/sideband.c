#include "mic_agent/sideband.h"

#include "mic_agent/counters.h"
#include "mic_agent/files.h"
#include "mic_agent/followed.h"
#include "mic_agent/link.h"
#include "mic_agent/newcomers.h"
#include "mic_agent/pack.h"
#include "mic_agent/rescan.h"
#include "mic_agent/runtime.h"
#include "mic_agent/sampling.h"

/* The records, after their header. Each ends with pid and tid, the time, perhaps an id and a CPU.
 */
union record {
    struct {
        int32_t pid, tid;
        uint64_t start, size, offset;
        union {
            char path[8];
            struct {
                uint8_t build_id_size, reserved[3], build_id[WIRE_BUILD_ID_LIMIT];
                uint32_t protection, flags;
                char path[8];
            } mmap2;
        };
    } map;
    struct {
        int32_t pid, tid;
        char name[WIRE_NAME_SIZE];
    } comm;
    struct {
        int32_t pid, parent_pid, tid, parent_tid;
    } task; /* a fork or an exit */
    struct {
        uint64_t id, count;
    } lost;
    struct {
        uint64_t time, id;
    } throttle;
    uint64_t words[(UINT16_MAX + 1) / 8];
};

static bool has_news;

static void report_map(const union record *record, uint64_t header, uint64_t time)
{
    struct wire_map map = {.time = time,
                           .start = record->map.start,
                           .size = record->map.size,
                           .offset = record->map.offset,
                           .pid = record->map.pid};
    size_t path_offset = offsetof(union record, map.path);
    if (record_type(header) == PERF_RECORD_MMAP2) {
        path_offset = offsetof(union record, map.mmap2.path);
        if (record_misc(header) & PERF_RECORD_MISC_MMAP_BUILD_ID) {
            map.build_id_size = record->map.mmap2.build_id_size;
            memcpy(map.build_id, record->map.mmap2.build_id, sizeof map.build_id);
        }
    }
    files_report_map(&map, (const char *)record + path_offset);
}

static void report_name(const union record *record, uint64_t header, uint64_t time)
{
    struct wire_name name = {.time = time,
                             .pid = record->comm.pid,
                             .tid = record->comm.tid,
                             .is_exec = (record_misc(header) & PERF_RECORD_MISC_COMM_EXEC) != 0};
    memcpy(name.name, record->comm.name, sizeof name.name);
    LINK_SEND(WIRE_NAME, &name);
}

static void report_fork(const struct ring *ring, const union record *record, uint64_t time)
{
    struct wire_fork fork = {time, record->task.pid, record->task.tid, record->task.parent_pid,
                             record->task.parent_tid};

    /* A task with counters of its own has changed unseen: its memory and name come from /proc. */
    if (ring->task != WIRE_NONE) {
        fork.parent_pid = fork.pid;
        fork.parent_tid = sampling_has_met(fork.tid) ? fork.tid : fork.parent_tid;
    }
    LINK_SEND(WIRE_FORK, &fork);
    counters_unclone(fork.tid, fork.parent_tid);
    newcomers_expect(fork.tid);
}

static bool is_about_a_process(uint64_t header)
{
    uint32_t type = record_type(header);
    return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
           type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
}

static uint64_t time_of(const struct ring *ring, uint64_t at, uint64_t sample_type)
{
    uint64_t header = ring_word(ring, at);
    if (record_type(header) == PERF_RECORD_SAMPLE)
        return ring_word(ring, at + SAMPLE_TIME);
    size_t from_end = 1 + !!(sample_type & PERF_SAMPLE_ID) + !!(sample_type & PERF_SAMPLE_CPU);
    return ring_word(ring, at + record_size(header) - 8 * from_end);
}

static void report_record(struct ring *ring, uint64_t header, uint64_t sample_type)
{
    static union record record;
    size_t words = record_size(header) / 8 - 1;
    for (size_t i = 0; i < words; i++)
        record.words[i] = ring_word(ring, ring->scanned + 8 + 8 * i);
    uint64_t time = time_of(ring, ring->scanned, sample_type);
    if (is_about_a_process(header) && followed_filters() && !followed_has(record.task.pid))
        return;
    has_news = true;

    struct wire_loss loss = {.cpu = ring->cpu, .throttled_event = WIRE_NONE};
    switch (record_type(header)) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        pack_keep_order_at(time);
        report_map(&record, header, time);
        break;
    case PERF_RECORD_COMM:
        pack_keep_order_at(time);
        report_name(&record, header, time);
        break;
    case PERF_RECORD_FORK:
        pack_keep_order_at(time);
        report_fork(ring, &record, time);
        break;
    case PERF_RECORD_EXIT:
        LINK_SEND(WIRE_EXIT, (&(struct wire_exit){time, record.task.pid, record.task.tid}));
        sampling_note_exit(record.task.tid);
        ring->has_ended |= ring->task != WIRE_NONE;
        break;
    case PERF_RECORD_LOST:
        loss.records = record.lost.count;
        LINK_SEND(WIRE_LOSS, &loss);
        rescan_request(time);
        break;
    case PERF_RECORD_THROTTLE:
        loss.throttled_event = counters_event_of(record.throttle.id);
        LINK_SEND(WIRE_LOSS, &loss);
        break;
    default:
        break;
    }
}

bool sideband_follow_children(const struct ring *ring)
{
    bool grew = false;
    for (uint64_t at = ring->scanned, header; at < ring->head; at += record_size(header)) {
        header = ring_word(ring, at);
        if (record_type(header) == PERF_RECORD_FORK) {
            uint64_t pids = ring_word(ring, at + 8);
            grew |= followed_note_fork((int32_t)pids, (int32_t)(pids >> 32));
        }
    }
    return grew;
}

/* Gives the last sample of those that follow one another from `at`. They are all of one size, so no
 * load waits for the one before, and the misses on a ring that has left the cache overlap. */
static uint64_t last_of_samples(const struct ring *ring, uint64_t at)
{
    uint64_t size = record_size(ring_word(ring, at));
    while (at + size < ring->head && record_type(ring_word(ring, at + size)) == PERF_RECORD_SAMPLE)
        at += size;
    return at;
}

bool sideband_take_news(void)
{
    bool had_news = has_news;
    has_news = false;
    return had_news;
}

void sideband_scan(struct ring *ring, uint64_t sample_type)
{
    uint64_t last = ring->head;
    while (ring->scanned < ring->head) {
        uint64_t header = ring_word(ring, last = ring->scanned);
        if (record_type(header) == PERF_RECORD_SAMPLE)
            last = last_of_samples(ring, last);
        else
            report_record(ring, header, sample_type);
        ring->scanned = last + record_size(header);
    }

    /* The kernel's own word of the loss may come too late, or never. */
    if (last < ring->head && ring_is_full(ring, ring->tail, ring->head))
        rescan_request(time_of(ring, last, sample_type) + 1);
}
