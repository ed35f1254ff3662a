/* Captures read back as they were written, and survive being cut or damaged anywhere. */
#include <xxhash.h>

#include "host/capture/assembler.h"
#include "host/capture/scan.h"
#include "tests/unit/capture_fixtures.h"

enum { ROUNDS = 4 };

static GArray *random_samples(GRand *random, unsigned count)
{
    GArray *samples = g_array_new(false, true, sizeof(struct sample));
    bool has_one_weight = g_rand_boolean(random);
    struct sample sample = {.tick = g_rand_int(random), .weight = 10007};
    for (unsigned i = 0; i < count; i++) {
        sample.location =
            location_of(g_rand_int_range(random, 0, 3),
                        (uint64_t)g_rand_int(random) << 8 >> g_rand_int_range(random, 0, 40));
        sample.tick += g_rand_int_range(random, 0, 300) - (sample.tick > 100 ? 100 : 0);
        if (!has_one_weight)
            sample.weight = (uint64_t)g_rand_int(random) << g_rand_int_range(random, 0, 33);
        if (g_rand_int_range(random, 0, 9) == 0) {
            sample.tid = g_rand_int_range(random, NO_ID, 5);
            sample.cpu = g_rand_int_range(random, NO_ID, 3);
        }
        g_array_append_val(samples, sample);
    }
    return samples;
}

static struct run *simple_run(void)
{
    struct run *run = run_new();
    run->events[run->event_count++] = (struct run_event){.name = "event", .sampled = true};
    topology_add_cpu(run->topology, 0, 0);
    return run;
}

static GBytes *finish(struct writer *writer, int fd)
{
    writer_end(writer, 1, 0);
    return written_bytes(writer, fd);
}

static GBytes *write_capture(const GArray *samples)
{
    AUTO(run) *run = simple_run();
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, run);
    g_autoptr(GBytes) content = g_bytes_new_static("an image", 8);
    uint32_t image = writer_image(writer, "/an/image");
    writer_chunk(writer, "an image", 8);
    writer_part(writer, image, IMAGE_BINARY, content);
    writer_thread(writer, 3, &(struct capture_thread){1, "thread"});
    for (guint i = 0; i < samples->len; i++) {
        writer_sample(writer, 0, &g_array_index(samples, struct sample, i));
        if (i % (samples->len / ROUNDS + 1) == 0)
            writer_flush(writer);
    }
    return finish(writer, fd);
}

static void collect(const struct block *block, void *samples)
{
    for (uint32_t run = 0, i = 0; run < block->run_count; run++) {
        for (uint32_t left = block->runs[run].count; left; left--, i++) {
            struct sample sample = {block->locations[block->location_indices[i]], block->ticks[i],
                                    block->weights[i], block->runs[run].tid, block->runs[run].cpu};
            g_array_append_val(samples, sample);
        }
    }
}

static GArray *read_samples(struct capture *capture)
{
    GArray *samples = g_array_sized_new(false, true, sizeof(struct sample), 1);
    scan_all(capture, 0, collect, samples);
    return samples;
}

static bool is_subsequence(const GArray *part, const GArray *whole)
{
    guint matched = 0;
    for (guint i = 0; i < whole->len && matched < part->len; i++)
        matched += memcmp(&g_array_index(part, struct sample, matched),
                          &g_array_index(whole, struct sample, i), sizeof(struct sample)) == 0;
    return matched == part->len;
}

static void samples_read_back_unchanged(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 40; trial++) {
        unsigned count = trial ? g_rand_int_range(random, 1, 2000) : 5 * BLOCK_SAMPLE_LIMIT;
        g_autoptr(GArray) written = random_samples(random, count);
        g_autoptr(GBytes) bytes = write_capture(written);
        AUTO(capture) *capture = capture_parse(bytes, NULL);
        g_autoptr(GArray) read = read_samples(capture);
        assert_true(capture_is_complete(capture));
        assert_int_equal(read->len, count);
        assert_memory_equal(read->data, written->data, count * sizeof(struct sample));
        assert_string_equal(capture_thread(capture, 3)->name, "thread");
    }
}

static void any_prefix_is_an_incomplete_capture(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) written = random_samples(random, 40);
    g_autoptr(GBytes) bytes = write_capture(written);
    guint most = 0;
    for (size_t size = 0; size < g_bytes_get_size(bytes); size++) {
        g_autoptr(GBytes) prefix = g_bytes_new(g_bytes_get_data(bytes, NULL), size);
        g_autoptr(GError) error = NULL;
        AUTO(capture) *capture = capture_parse(prefix, &error);
        if (!capture) {
            assert_true(size < 80 && strstr(error->message, size ? "cut off" : "empty"));
            continue;
        }
        g_autoptr(GArray) read = read_samples(capture);
        assert_false(capture_is_complete(capture));
        assert_true(read->len >= most &&
                    memcmp(read->data, written->data, read->len * sizeof(struct sample)) == 0);
        most = read->len;
    }
    assert_int_equal(most, written->len);
}

static void any_flipped_bit_is_noticed_and_costs_one_frame(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GArray) written = random_samples(random, 20);
    g_autoptr(GBytes) bytes = write_capture(written);
    size_t size = g_bytes_get_size(bytes);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        uint8_t *copy = g_memdup2(g_bytes_get_data(bytes, NULL), size);
        copy[bit / 8] ^= 1 << bit % 8;
        g_autoptr(GBytes) damaged = g_bytes_new_take(copy, size);
        AUTO(capture) *capture = capture_parse(damaged, NULL);
        assert_non_null(capture);
        g_autoptr(GArray) read = read_samples(capture);
        assert_true(capture->damage.bytes > 0 && capture->damage.first <= bit / 8);
        assert_false(capture_is_complete(capture));
        assert_true(read->len == written->len ||
                    capture->events[0].written_samples == written->len);
        assert_true(is_subsequence(read, written));
        assert_true(read->len + written->len / ROUNDS + 1 >= written->len);
    }
}

/* Without the end of one file and the start of the next, the chunks have the right size. */
static void chunks_of_two_files_are_not_joined(G_GNUC_UNUSED void **state)
{
    AUTO(run) *run = simple_run();
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, run);
    g_autoptr(GBytes) first = g_bytes_new_static("aaaa", 4);
    g_autoptr(GBytes) second = g_bytes_new_static("bbbbcccc", 8);
    uint32_t images[] = {writer_image(writer, "/first"), writer_image(writer, "/second")};
    writer_chunk(writer, "aaaa", 4);
    writer_flush(writer);
    off_t start = lseek(fd, 0, SEEK_CUR);
    writer_part(writer, images[0], IMAGE_BINARY, first);
    writer_chunk(writer, "bbbb", 4);
    writer_flush(writer);
    off_t end = lseek(fd, 0, SEEK_CUR);
    writer_chunk(writer, "cccc", 4);
    writer_part(writer, images[1], IMAGE_BINARY, second);
    g_autoptr(GBytes) bytes = finish(writer, fd);

    for (int is_damaged = 0; is_damaged <= 1; is_damaged++) {
        uint8_t *copy = g_memdup2(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        memset(copy + start, 0, is_damaged ? end - start : 0);
        g_autoptr(GBytes) stored = g_bytes_new_take(copy, g_bytes_get_size(bytes));
        AUTO(capture) *capture = capture_parse(stored, NULL);
        const struct embedded_file *file = &capture_image(capture, images[1])->parts[IMAGE_BINARY];
        AUTO(lazy_bytes) *content = embedded_open(capture, file);
        assert_int_equal(file->chunks->len, 2);
        assert_true(is_damaged ? !content : g_bytes_equal(lazy_bytes_whole(content), second));
    }
}

static void a_newer_version_is_refused_by_name(G_GNUC_UNUSED void **state)
{
    uint8_t header[16] = "MICPROF\n\2";
    uint32_t check = (uint32_t)XXH3_64bits(header, 12);
    memcpy(header + 12, &check, sizeof check);
    g_autoptr(GBytes) bytes = g_bytes_new(header, sizeof header);
    g_autoptr(GError) error = NULL;
    assert_null(capture_parse(bytes, &error));
    assert_contains(error->message, "format version 2");
}

static void a_thread_survives_late_and_doubled_records(G_GNUC_UNUSED void **state)
{
    AUTO(run) *run = simple_run();
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, run);
    AUTO(assembler) *assembler = assembler_new(writer, NULL, NULL);
    assembler_name(assembler, &(struct wire_name){3 * TICK_NS, 1, 2, "worker"});
    assembler_exit(assembler, &(struct wire_exit){5 * TICK_NS, 1, 2});
    assembler_name_threads(assembler);
    assembler_fork(assembler, &(struct wire_fork){2 * TICK_NS, 1, 2, 1, 1});
    assembler_exit(assembler, &(struct wire_exit){5 * TICK_NS + 1, 1, 2});
    assembler_name_threads(assembler);

    g_autoptr(GBytes) bytes = finish(writer, fd);
    AUTO(capture) *capture = capture_parse(bytes, NULL);
    const struct capture_thread *thread = capture_thread(capture, 2);
    assert_string_equal(thread->name, "worker");
    assert_int_equal(thread->born_tick, 2);
    assert_int_equal(thread->ended_tick, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_read_back_unchanged),
        cmocka_unit_test(any_prefix_is_an_incomplete_capture),
        cmocka_unit_test(any_flipped_bit_is_noticed_and_costs_one_frame),
        cmocka_unit_test(chunks_of_two_files_are_not_joined),
        cmocka_unit_test(a_thread_survives_late_and_doubled_records),
        cmocka_unit_test(a_newer_version_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
