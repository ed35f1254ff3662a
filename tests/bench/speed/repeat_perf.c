/* repeat_perf INPUT OUTPUT SAMPLES: plays a perf.data of one event again and again, with its
 * processes and mappings, each time after the last, until it has that many samples. */
#include <stdio.h>

#include "host/base/file.h"
#include "host/import/perf_layout.h"

enum {
    RECORD_FINISHED_ROUND = 68,
    HEADER_RECORDS_SIZE = 48, /* where the file's header holds these */
    HEADER_FEATURES = 72,
    FEATURE_WORDS = 4,
    TASK_TIME = 16, /* in the body of a sample, a fork or an exit */
    WORD = sizeof(uint64_t),
};

struct repeater {
    struct perf_layout layout;
    FILE *out;
    uint64_t samples_left, first_time, last_time;
};

static uint64_t add_to_word(uint8_t *at, uint64_t more)
{
    uint64_t value;
    memcpy(&value, at, WORD);
    value += more;
    memcpy(at, &value, WORD);
    return value;
}

/* Returns whether the record belongs in a later copy; what describes the recording does not. */
static bool delay(struct repeater *repeater, const struct perf_record *record, uint8_t *body,
                  uint64_t delay_ns)
{
    uint64_t time;
    struct cursor rest = record->body;
    if (record->type >= PERF_RECORD_MAX)
        return record->type == RECORD_FINISHED_ROUND;
    if (record->type == PERF_RECORD_SAMPLE) {
        time = add_to_word(body + TASK_TIME, delay_ns);
    } else {
        if (!perf_layout_take_trailer(&repeater->layout, &rest, &time) || !time)
            return false;
        time = add_to_word(body + cursor_left(&rest) + WORD, delay_ns);
        if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
            add_to_word(body + TASK_TIME, delay_ns);
    }
    repeater->first_time = MIN(repeater->first_time, time);
    repeater->last_time = MAX(repeater->last_time, time);
    return true;
}

static void write_copy(struct repeater *repeater, uint64_t delay_ns)
{
    static uint8_t body[UINT16_MAX];
    struct perf_records records;
    struct perf_record record;
    perf_records_open(&records, repeater->layout.file, false);
    while (repeater->samples_left && perf_records_next(&records, &record)) {
        size_t size = cursor_left(&record.body);
        struct perf_event_header header = {record.type, record.misc, sizeof header + size};
        memcpy(body, record.body.at, size);
        if (!delay(repeater, &record, body, delay_ns) && delay_ns)
            continue;
        fwrite_unlocked(&header, sizeof header, 1, repeater->out);
        fwrite_unlocked(body, size, 1, repeater->out);
        repeater->samples_left -= record.type == PERF_RECORD_SAMPLE;
    }
    perf_records_close(&records);
}

/* The sections after the records, and the header, which must say where they are now. */
static void write_frame(const struct perf_file *file, size_t file_size, FILE *out)
{
    g_autofree uint8_t *copy = g_memdup2(file->start, file_size);
    size_t end = file->records.end - file->start;
    uint64_t growth = ftell(out) - end;
    int sections = 0;
    for (int word = 0; word < FEATURE_WORDS; word++)
        sections += __builtin_popcountll(add_to_word(copy + HEADER_FEATURES + word * WORD, 0));
    for (int section = 0; section < sections; section++)
        add_to_word(copy + end + section * 2 * WORD, growth);
    add_to_word(copy + HEADER_RECORDS_SIZE, growth);
    fwrite(copy + end, file_size - end, 1, out);
    fseek(out, 0, SEEK_SET);
    fwrite(copy, file->records.at - file->start, 1, out);
}

int main(int argc, char **argv)
{
    const uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME, pause_ns = 1000000;
    g_autoptr(GBytes) bytes = argc == 4 ? file_map(argv[1], NULL) : NULL;
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    AUTO(perf_file) *file =
        bytes ? perf_file_parse(g_bytes_get_data(bytes, NULL), size, NULL) : NULL;
    struct repeater repeater = {.first_time = UINT64_MAX};
    if (!file || file->attr_count != 1 || !perf_layout_init(&repeater.layout, file, NULL) ||
        (file->attrs[0].sample_type & (fields | PERF_SAMPLE_IDENTIFIER)) != fields ||
        !(repeater.out = fopen(argv[2], "w"))) {
        fputs("usage: repeat_perf INPUT OUTPUT SAMPLES, for one event with times\n", stderr);
        return 2;
    }
    repeater.samples_left = strtoull(argv[3], NULL, 10);
    fseek(repeater.out, file->records.at - file->start, SEEK_SET);
    for (uint64_t delay_ns = 0; repeater.samples_left;) {
        uint64_t before = repeater.samples_left;
        write_copy(&repeater, delay_ns);
        if (repeater.samples_left == before)
            g_error("%s holds no samples", argv[1]);
        delay_ns = repeater.last_time - repeater.first_time + pause_ns;
    }
    write_frame(file, size, repeater.out);
    return ferror(repeater.out) || fclose(repeater.out) != 0;
}
