#include "host/import/perf_records.h"

#include <zstd.h>

#include "host/base/file.h"

enum {
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83, /* padded, so it begins with the size of its data */
    BUFFER_SIZE = 256 << 10, /* several of the longest records */
    LEAST_ALLOWANCE = 64 << 20,
    PAUSE_STEP = 64 << 10,
};

void perf_records_open(struct perf_records *records, const struct perf_file *file, bool is_mapped)
{
    *records = (struct perf_records){
        .stored = file->records,
        .last = file->records.at,
        .mapping = is_mapped ? file->start : NULL,
        .released = file->records.at,
        .pause = file->records.at,
        .zstd = ZSTD_createDCtx(),
        .buffer = g_malloc(BUFFER_SIZE),
        .allowance = MAX(cursor_left(&file->records) * PERF_INFLATION_LIMIT, LEAST_ALLOWANCE),
    };
    records->unpacked = cursor_over(records->buffer, 0);
}

void perf_records_close(struct perf_records *records)
{
    ZSTD_freeDCtx(records->zstd);
    g_free(records->buffer);
}

/* Takes a record if all of it is there. */
static inline bool take(struct perf_records *records, struct cursor *from,
                        struct perf_record *record)
{
    struct perf_event_header header;
    if (cursor_left(from) < sizeof header)
        return false;
    memcpy(&header, from->at, sizeof header);
    if (header.size < sizeof header)
        records->state = RECORDS_DAMAGED;
    if (header.size < sizeof header || header.size > cursor_left(from))
        return false;
    *record = (struct perf_record){
        header.type, header.misc, {from->at + sizeof header, from->at + header.size}};
    from->at += header.size;
    return true;
}

/* All compressed records form one stream, and a record in it may span two of them. */
static void unpack(struct perf_records *records)
{
    size_t begun = cursor_left(&records->unpacked);
    memmove(records->buffer, records->unpacked.at, begun);
    ZSTD_inBuffer in = {records->packed.at, cursor_left(&records->packed), 0};
    ZSTD_outBuffer out = {records->buffer, BUFFER_SIZE, begun};
    if (ZSTD_isError(ZSTD_decompressStream(records->zstd, &out, &in)))
        records->state = RECORDS_DAMAGED;
    else if (out.pos - begun > records->allowance)
        records->state = RECORDS_INFLATED;
    else
        records->allowance -= out.pos - begun;
    records->packed.at += in.pos;
    records->unpacked = cursor_over(records->buffer, out.pos);
    records->may_unpack_more = in.pos < in.size || out.pos == out.size;
}

static void begin_unpacking(struct perf_records *records, struct perf_record *record)
{
    records->packed = record->body;
    if (record->type == RECORD_COMPRESSED2) {
        uint64_t size = perf_take64(&record->body);
        records->packed = perf_take_part(&record->body, size);
    }
    if (records->packed.failed)
        records->state = RECORDS_DAMAGED;
    records->may_unpack_more = true;
    records->pause = records->stored.at;
}

/* Until the next pause, perf_records_next takes stored samples by itself. */
static void plan_pause(struct perf_records *records)
{
    const struct cursor *stored = &records->stored;
    if (records->mapping)
        file_release(records->mapping, records->released, stored->at);
    records->released = stored->at;
    records->pause = stored->at + MIN(cursor_left(stored), PAUSE_STEP);
}

bool perf_records_next_slowly(struct perf_records *records, struct perf_record *record)
{
    while (records->state == RECORDS_GOOD) {
        if (take(records, &records->unpacked, record))
            return true;
        if (records->state != RECORDS_GOOD)
            break;
        if (records->may_unpack_more) {
            unpack(records);
            continue;
        }
        plan_pause(records);
        records->last = records->stored.at;
        if (!take(records, &records->stored, record)) {
            if (records->state == RECORDS_GOOD &&
                (cursor_left(&records->stored) || cursor_left(&records->unpacked)))
                records->state = RECORDS_CUT;
            break;
        }
        if (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2)
            return true;
        begin_unpacking(records, record);
    }
    return false;
}
