/* Walks the records of a perf.data in file order, and unpacks those that `perf record -z` packed.
 */
#pragma once

#include "host/import/perf_file.h"

/* Compressed records may unpack to this many times the size of all records, or 64 MiB. */
enum { PERF_INFLATION_LIMIT = 1024 };

struct perf_record {
    uint32_t type;
    uint16_t misc;
    struct cursor body; /* lasts until the next record */
};

struct perf_records {
    struct cursor stored, unpacked;
    const uint8_t *last;               /* the stored record that gave the latest one */
    const uint8_t *mapping, *released; /* a mapped file, or NULL; and how far it has been read */
    const uint8_t *pause;              /* stored records before this need no more than taking */
    enum { RECORDS_GOOD, RECORDS_CUT, RECORDS_DAMAGED, RECORDS_INFLATED } state;

    struct ZSTD_DCtx_s *zstd;
    struct cursor packed;
    bool may_unpack_more;
    uint8_t *buffer;
    uint64_t allowance;
};

/* With `is_mapped`, the file's pages leave this process's memory once they have been read. */
void perf_records_open(struct perf_records *records, const struct perf_file *file, bool is_mapped);
void perf_records_close(struct perf_records *records);

bool perf_records_next_slowly(struct perf_records *records, struct perf_record *record);

/* The size of the stored sample at `at`, or 0 if there is more to do than to take one. */
static inline size_t perf_records_plain_sample(const struct perf_records *records,
                                               const uint8_t *at, uint16_t *misc)
{
    enum { PREFETCH_DISTANCE = 4096 };
    struct perf_event_header header;
    if (records->pause - at < (ptrdiff_t)sizeof header)
        return 0;
    /* Each record's place depends on the one before, so every cache miss would be waited for. */
    __builtin_prefetch((const void *)((uintptr_t)at + PREFETCH_DISTANCE));
    memcpy(&header, at, sizeof header);
    *misc = header.misc;
    bool is_plain = header.type == PERF_RECORD_SAMPLE && header.size >= sizeof header &&
                    header.size <= records->pause - at;
    return is_plain ? header.size : 0;
}

/* False at the end, and then `state` says why. Not to be called again once `state` is bad. */
static inline bool perf_records_next(struct perf_records *records, struct perf_record *record)
{
    const uint8_t *at = records->stored.at;
    size_t size = perf_records_plain_sample(records, at, &record->misc);
    if (!size)
        return perf_records_next_slowly(records, record);
    records->last = at;
    records->stored.at = at + size;
    record->type = PERF_RECORD_SAMPLE;
    record->body = (struct cursor){at + sizeof(struct perf_event_header), at + size};
    return true;
}

/* May pass over some of the samples that come next. */
static inline void perf_records_skip_samples(struct perf_records *records)
{
    const uint8_t *at = records->stored.at;
    uint16_t misc;
    for (size_t size; (size = perf_records_plain_sample(records, at, &misc));)
        at += size;
    records->stored.at = at;
}
