/* make_bomb KIND COUNT OUTPUT: writes a small capture that calls for far more memory or time than
 * any recording of its size.
 *
 *   zeroes     COUNT embedded files of 200 MiB
 *   images     COUNT images that are not embedded
 *   threads    COUNT threads with a sample each
 *   addresses  COUNT addresses, which blocks list but do not use
 *   pairs      COUNT pairs of one of 32,768 threads and one of a few addresses
 *   cpus       COUNT CPUs, half of them on one core
 *   cpu        one CPU, whose number is COUNT
 *   events     says that it has COUNT events
 *   ticks      two samples, COUNT ticks apart
 *   path       1,000 threads and addresses in an image whose path has COUNT bytes
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/capture/frames.h"
#include "host/capture/writer.h"

static void add_sample(struct writer *writer, uint32_t image, uint64_t offset, uint64_t tid)
{
    writer_sample(writer, 0, &(struct sample){location_of(image, offset), 1, 1, (int32_t)tid, 0});
}

static void add_zeroes(struct writer *writer)
{
    enum { SIZE = 200 << 20 };
    static unsigned count;
    g_autofree char *path = g_strdup_printf("/zeroes%u", count++);
    g_autoptr(GBytes) zeroes = g_bytes_new_take(g_malloc0(SIZE), SIZE);
    uint32_t image = writer_image(writer, path);
    writer_chunk(writer, g_bytes_get_data(zeroes, NULL), SIZE);
    writer_part(writer, image, IMAGE_BINARY, zeroes);
    add_sample(writer, image, 0, 1);
}

static void add_one(struct writer *writer, const char *kind, uint64_t i)
{
    if (strcmp(kind, "zeroes") == 0) {
        add_zeroes(writer);
    } else if (strcmp(kind, "images") == 0) {
        g_autofree char *path = g_strdup_printf("/image%" G_GUINT64_FORMAT, i);
        add_sample(writer, writer_image(writer, path), 0, 1);
    } else if (strcmp(kind, "threads") == 0) {
        add_sample(writer, NO_IMAGE, 0, i + 1);
    } else if (strcmp(kind, "pairs") == 0) {
        add_sample(writer, NO_IMAGE, i >> 15, i % (1 << 15) + 1);
    }
}

/* The writer would refuse these, or cut them short. */
static void add_by_hand(int fd, enum frame_type type, const GByteArray *payload)
{
    g_autoptr(GByteArray) frame = g_byte_array_new();
    if (type == FRAME_RUN)
        frames_add_header(frame);
    frames_add(frame, lseek(fd, 0, SEEK_CUR), type, payload);
    if (write(fd, frame->data, frame->len) < 0)
        abort();
}

static void claim_events(int fd, uint64_t count)
{
    enum { FIELDS_BEFORE = 13 };
    g_autoptr(GByteArray) run = g_byte_array_new();
    for (uint64_t i = 0; i < FIELDS_BEFORE + 16 * (count + 1); i++)
        bytes_add_number(run, i == FIELDS_BEFORE ? count : 0);
    add_by_hand(fd, FRAME_RUN, run);
}

static void add_long_path(int fd, uint64_t size)
{
    g_autoptr(GByteArray) image = g_byte_array_new();
    g_autofree char *path = g_strnfill(size, 'a');
    bytes_add_number(image, 1);
    bytes_add_number(image, size);
    g_byte_array_append(image, (const uint8_t *)path, size);
    add_by_hand(fd, FRAME_IMAGE, image);
}

static void list_addresses(int fd, uint64_t first)
{
    enum { COUNT = BLOCK_SAMPLE_LIMIT };
    g_autoptr(GByteArray) columns = g_byte_array_new();
    g_autoptr(GByteArray) block = g_byte_array_new();
    const struct {
        uint64_t number, times;
    } numbers[] = {{COUNT, 1}, {first, 1}, {1, COUNT - 1}, {0, COUNT}, /* locations and indices */
                   {0, 2},     {COUNT, 1}, {0, COUNT},     {1, 1}};    /* a run, ticks, a weight */
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        for (uint64_t k = 0; k < numbers[i].times; k++)
            bytes_add_number(columns, numbers[i].number);
    for (int field = 0; field < 4; field++)
        bytes_add_number(block, field == 1 ? COUNT : 0);
    frames_compress(block, columns->data, columns->len);
    add_by_hand(fd, FRAME_SAMPLES, block);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *kind = argv[1];
    uint64_t count = strtoull(argv[2], NULL, 0);
    int fd = creat(argv[3], 0600);
    if (strcmp(kind, "events") == 0) {
        claim_events(fd, count);
        return 0;
    }
    AUTO(run) *run = run_new();
    run->events[run->event_count++] = (struct run_event){"cycles", .sampled = true, .period = 1};
    for (uint32_t cpu = 0; cpu < (strcmp(kind, "cpus") == 0 ? count : 1); cpu++)
        topology_add_cpu(run->topology, strcmp(kind, "cpu") == 0 ? count : cpu,
                         cpu % 2 ? cpu / 2 : 0);
    AUTO(writer) *writer = writer_new(fd, run);
    add_sample(writer, NO_IMAGE, 0, 1);
    if (strcmp(kind, "ticks") == 0)
        writer_sample(writer, 0, &(struct sample){0, count, 1, 1, 0});
    else if (strcmp(kind, "addresses") != 0 && strcmp(kind, "path") != 0)
        for (uint64_t i = 0; i < count; i++)
            add_one(writer, kind, i);
    for (uint64_t i = 0; strcmp(kind, "path") == 0 && i < 1000; i++)
        add_sample(writer, 1, i, i + 1);
    writer_end(writer, 0, 0);
    int error = writer_flush(writer);
    if (strcmp(kind, "path") == 0)
        add_long_path(fd, count);
    for (uint64_t i = 0; strcmp(kind, "addresses") == 0 && i < count; i += BLOCK_SAMPLE_LIMIT)
        list_addresses(fd, i);
    return error != 0;
}
