/* Prints a seed for a fuzzer.
 *
 *   make_seed capture FILE           that capture, as pieces
 *   make_seed perf plain|compressed  a card's perf.data of spmv.mic
 *   make_seed calibration
 */
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/calibration/store.h"
#include "host/capture/block.h"
#include "host/capture/frames.h"
#include "host/capture/run.h"
#include "tests/fuzz/pieces.h"
#include "tests/unit/perf_draft.h"

/* Without what differs from one build to the next. */
static void loosen_run(struct cursor payload, GByteArray *body)
{
    AUTO(run) *run = run_decode(payload, &(const char *){NULL});
    run->started_us = 1;
    run->environment = "OMP_NUM_THREADS=3";
    run_encode(run, body);
}

static void loosen_samples(struct cursor payload, GByteArray *body)
{
    const uint8_t *start = payload.at;
    block_decode_head(&payload, &(struct block_head){0});
    g_byte_array_append(body, start, payload.at - start);
    guint head_size = body->len;
    g_byte_array_set_size(body, head_size + frames_unpacked_size(payload));
    frames_decompress(body->data + head_size, payload);
}

static unsigned program_number(struct cursor image)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(PATH_MAX);
    cursor_number(&image);
    const char *name = text_base_name(cursor_string(&image, strings));
    for (unsigned i = 0; i < G_N_ELEMENTS(piece_programs); i++)
        if (strcmp(name, piece_programs[i]) == 0)
            return i;
    return 0;
}

static void print_capture(const char *path)
{
    g_autoptr(GBytes) file = file_map(path, NULL);
    struct frame_reader reader;
    frames_open(&reader, g_bytes_get_data(file, NULL), g_bytes_get_size(file), NULL);
    unsigned program = 0;
    for (struct frame frame; frames_next(&reader, &frame);) {
        g_autoptr(GByteArray) body = g_byte_array_new();
        if (frame.type == FRAME_IMAGE)
            program = program_number(frame.payload);
        if (frame.type == FRAME_RUN) {
            loosen_run(frame.payload, body);
        } else if (frame.type == FRAME_SAMPLES) {
            loosen_samples(frame.payload, body);
        } else if (frame.type == FRAME_PART) {
            bytes_add_number(body, cursor_number(&frame.payload));
            bytes_add_number(body, cursor_number(&frame.payload));
            bytes_add_number(body, program);
        } else {
            g_byte_array_append(body, frame.payload.at, cursor_left(&frame.payload));
        }
        if (frame.type != FRAME_CHUNK)
            piece_write(stdout, frame.type, body->data, body->len);
    }
}

static void describe_card(struct draft *draft)
{
    add_string(feature(draft, FEATURE_ARCH), "k1om");
    add_string(feature(draft, FEATURE_HOSTNAME), "card");
    ADD(feature(draft, FEATURE_NRCPUS), uint32_t, 4, 4);
    ADD(feature(draft, FEATURE_CMDLINE), uint32_t, 2);
    add_string(draft->features[FEATURE_CMDLINE], "--");
    add_string(draft->features[FEATURE_CMDLINE], "app");

    GByteArray *cpus = feature(draft, FEATURE_CPU_TOPOLOGY);
    ADD(cpus, uint32_t, 0, 2);
    add_string(cpus, "0-1");
    add_string(cpus, "2-3");
    ADD(cpus, uint64_t, 0, 0, 1, 1);

    GByteArray *caches = feature(draft, FEATURE_CACHE);
    ADD(caches, uint32_t, 1, 1, 1, 64, 64, 8);
    add_string(caches, "Data");
    add_string(caches, "32K");
    add_string(caches, "0-1");

    GByteArray *events = feature(draft, FEATURE_EVENT_DESC);
    ADD(events, uint32_t, 1, 0, 0);
    add_string(events, "r10f6");
}

static void print_perf(bool is_compressed)
{
    AUTO(draft) *draft = draft_new(PERF_TYPE_RAW, 0x10f6);
    draft->attr.sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
    describe_card(draft);
    uint64_t path[2] = {0}, main_thread = pair(100, 100);
    memcpy(path, "/spmv.mic", sizeof "/spmv.mic");
    RECORD(draft, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, main_thread, 'a', main_thread, MS,
           0);
    RECORD(draft, PERF_RECORD_MMAP, 0, main_thread, 0x401000, 0x1000, 0x1000, path[0], path[1],
           main_thread, 2 * MS, 0);
    RECORD(draft, PERF_RECORD_MMAP2, 0, main_thread, 0x501000, 0x1000, 0x1000, 0, 7, 0, pair(5, 2),
           path[0], path[1], main_thread, 2 * MS, 0);
    RECORD(draft, PERF_RECORD_FORK, 0, main_thread, pair(101, 100), 3 * MS, main_thread, 3 * MS, 0);
    for (uint64_t i = 0; i < 12; i++)
        RECORD(draft, PERF_RECORD_SAMPLE, 0, i % 3 ? 0x401022 : 0x50101d, pair(100, 100 + i % 2),
               (4 + i) * MS, i % 4, PERIOD);
    RECORD(draft, PERF_RECORD_LOST, 0, FIRST_ID, 30, main_thread, 20 * MS, 0);
    RECORD(draft, PERF_RECORD_THROTTLE, 0, 0, FIRST_ID, FIRST_ID, main_thread, 20 * MS, 0);
    RECORD(draft, PERF_RECORD_EXIT, 0, main_thread, pair(101, 100), 21 * MS, main_thread, 21 * MS,
           0);
    if (is_compressed)
        compress(draft, COMPRESSED, 300);
    g_autoptr(GByteArray) file = file_of(draft);
    fwrite(file->data, 1, file->len, stdout);
}

static void print_calibration(void)
{
    AUTO(calibration) *calibration = calibration_new();
    calibration->machine_id = 1;
    calibration->host = g_strdup("card");
    calibration->fill_event = g_strdup("L2_DATA_READ_MISS_MEM_FILL");
    calibration->times[0][0] = (struct timing){3, 0.5};
    calibration->skids[0].weights[1] = 1;
    g_hash_table_insert(calibration->miscounts, g_strdup("DATA_READ"), g_strdup("counts twice"));
    g_autofree char *text = store_format(calibration);
    fputs(strchr(text, '\n') + 1, stdout);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "capture") == 0)
        print_capture(argv[2]);
    else if (argc == 3 && strcmp(argv[1], "perf") == 0)
        print_perf(strcmp(argv[2], "compressed") == 0);
    else if (argc == 2 && strcmp(argv[1], "calibration") == 0)
        print_calibration();
    else
        return 2;
    return 0;
}
