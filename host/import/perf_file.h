/* The frame of a perf.data: its events, its records and its optional sections. The bytes are not
 * trusted. The format is in Linux's tools/perf/Documentation/perf.data-file-format.txt. */
#pragma once

#include <linux/perf_event.h>

#include "host/base/bytes.h"
#include "host/base/cleanup.h"
#include "host/base/numbering.h"

enum { PERF_ATTR_LIMIT = 256, PERF_ID_LIMIT = 1 << 22, PERF_STRING_LIMIT = 4096 };

enum perf_feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_NRCPUS = 7,
    FEATURE_CPUID = 9,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_CPU_TOPOLOGY = 13,
    FEATURE_AUXTRACE = 18,
    FEATURE_STAT = 19,
    FEATURE_CACHE = 20,
    FEATURE_DIR_FORMAT = 24,
    FEATURE_COUNT
};

struct perf_file {
    const uint8_t *start;
    struct cursor records;
    bool is_cut; /* perf did not finish it, or its end is gone */
    struct perf_event_attr attrs[PERF_ATTR_LIMIT];
    uint32_t attr_count;
    struct numbering ids;                  /* the index of its attr, as uint32_t, by event id */
    struct cursor features[FEATURE_COUNT]; /* empty where absent */
    GStringChunk *strings;
};

/* True for the forms that perf_file_parse refuses, too. */
bool perf_file_is_one(const void *bytes, size_t size);

/* Borrows the bytes. */
struct perf_file *perf_file_parse(const void *bytes, size_t size, GError **error);
void perf_file_free(struct perf_file *file);
DEFINE_AUTO(perf_file)

/* These read as a cursor does: a bad read gives 0 or "", and sets `failed`. */

static inline uint64_t perf_take(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    if (G_UNLIKELY(cursor_left(cursor) < size))
        return cursor_fail(cursor);
    memcpy(&value, cursor->at, size);
    cursor->at += size;
    return value;
}

static inline uint32_t perf_take32(struct cursor *cursor)
{
    return perf_take(cursor, sizeof(uint32_t));
}

static inline uint64_t perf_take64(struct cursor *cursor)
{
    return perf_take(cursor, sizeof(uint64_t));
}

static inline struct cursor perf_take_part(struct cursor *cursor, uint64_t size)
{
    if (G_UNLIKELY(size > cursor_left(cursor)))
        size = cursor_fail(cursor);
    cursor->at += size;
    return (struct cursor){cursor->at - size, cursor->at, cursor->failed};
}

/* A length and that many bytes. The file owns the result. */
const char *perf_take_string(const struct perf_file *file, struct cursor *cursor);

/* The text up to a NUL or the cursor's end. Free with g_free. */
char *perf_text(struct cursor cursor);

/* The string of a section that holds just one. */
const char *perf_file_string(const struct perf_file *file, enum perf_feature feature);
