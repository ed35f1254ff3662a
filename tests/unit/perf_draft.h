/* Makes up perf.data files. */
#pragma once

#include <zstd.h>

#include "host/base/cleanup.h"
#include "host/import/perf_file.h"

enum { MS = 1000000, PERIOD = 1000, COMPRESSED = 81, COMPRESSED2 = 83, FIRST_ID = 70 };

struct draft {
    struct perf_event_attr attr;
    GByteArray *records, *features[FEATURE_COUNT];
};

static inline void add(GByteArray *out, const void *bytes, size_t size)
{
    g_byte_array_append(out, bytes, size);
}

#define ADD(out, type, ...) add(out, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static inline void add_string(GByteArray *out, const char *text)
{
    ADD(out, uint32_t, strlen(text) + 1);
    add(out, text, strlen(text) + 1);
}

static inline GByteArray *feature(struct draft *draft, enum perf_feature number)
{
    return draft->features[number] = g_byte_array_new();
}

static inline struct draft *draft_new(uint32_t type, uint64_t config)
{
    struct draft *draft = g_new0(struct draft, 1);
    draft->attr = (struct perf_event_attr){
        .type = type,
        .config = config,
        .sample_period = PERIOD,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = true,
    };
    draft->records = g_byte_array_new();
    return draft;
}

static inline void draft_free(struct draft *draft)
{
    g_byte_array_unref(draft->records);
    for (int i = 0; i < FEATURE_COUNT; i++)
        g_clear_pointer(&draft->features[i], g_byte_array_unref);
    g_free(draft);
}
DEFINE_AUTO(draft)

static inline void add_record(struct draft *draft, uint32_t type, uint16_t misc, const void *body,
                              size_t size)
{
    struct perf_event_header header = {type, misc | PERF_RECORD_MISC_USER, sizeof header + size};
    add(draft->records, &header, sizeof header);
    add(draft->records, body, size);
}

#define RECORD(draft, type, misc, ...)                                                             \
    add_record(draft, type, misc, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

static inline uint64_t pair(uint64_t low, uint64_t high)
{
    return low | high << 32;
}

/* Maps the file "/L", for the letter L, at 0x1000. */
static inline void add_map(struct draft *draft, int pid, uint64_t ms, char letter)
{
    RECORD(draft, PERF_RECORD_MMAP, 0, pair(pid, pid), 0x1000, 0x1000, 0, '/' | letter << 8,
           pair(pid, pid), ms * MS);
}

static inline void add_samples(struct draft *draft, int pid, uint64_t ms, int count)
{
    for (int i = 0; i < count; i++)
        RECORD(draft, PERF_RECORD_SAMPLE, 0, 0x1010, pair(pid, pid), ms * MS);
}

static inline GByteArray *file_of(const struct draft *draft)
{
    enum { HEADER = 104, IDS = 8, ATTR = sizeof draft->attr + 16, RECORDS = HEADER + IDS + ATTR };
    uint64_t present = 0;
    for (int i = 0; i < FEATURE_COUNT; i++)
        present |= (uint64_t)(draft->features[i] != NULL) << i;
    GByteArray *out = g_byte_array_new();
    add(out, "PERFILE2", 8);
    ADD(out, uint64_t, HEADER, ATTR, HEADER + IDS, ATTR, RECORDS, draft->records->len, 0, 0,
        present, 0, 0, 0, FIRST_ID);
    add(out, &draft->attr, sizeof draft->attr);
    ADD(out, uint64_t, HEADER, IDS);
    add(out, draft->records->data, draft->records->len);
    uint64_t offset = out->len + 16 * __builtin_popcountll(present);
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (draft->features[i]) {
            ADD(out, uint64_t, offset, draft->features[i]->len);
            offset += draft->features[i]->len;
        }
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (draft->features[i])
            add(out, draft->features[i]->data, draft->features[i]->len);
    return out;
}

/* Flushes the stream every `step` bytes, wherever in a record that falls. */
static inline void compress(struct draft *draft, uint32_t type, size_t step)
{
    g_autoptr(GByteArray) plain = draft->records;
    draft->records = g_byte_array_new();
    ZSTD_CCtx *context = ZSTD_createCCtx();
    for (size_t done = 0; done < plain->len; done += step) {
        uint64_t words[4096] = {0};
        ZSTD_inBuffer in = {plain->data + done, MIN(step, plain->len - done), 0};
        ZSTD_outBuffer out = {words + 1, sizeof words - 16, 0};
        size_t left = ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush);
        g_assert(left == 0);
        words[0] = out.pos;
        if (type == COMPRESSED)
            add_record(draft, type, 0, words + 1, out.pos);
        else
            add_record(draft, type, 0, words, (out.pos + 15) / 8 * 8);
    }
    ZSTD_freeCCtx(context);
}
