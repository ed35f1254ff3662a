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
    const uint8_t *last; /* the stored record that gave the latest one */
    const uint8_t *kept; /* in a mapped file, where the pages still in memory begin; else NULL */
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

/* False at the end, and then `state` says why. */
bool perf_records_next(struct perf_records *records, struct perf_record *record);
