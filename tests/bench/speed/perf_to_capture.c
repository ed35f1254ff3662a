/* Writes the samples of a perf.data as `micprof record` would have: in a capture that holds the
 * images and their debug files, with a block for each tenth of a second. */
#include <fcntl.h>
#include <stdio.h>

#include "events_knc/select.h"
#include "host/base/file.h"
#include "host/binary/debug_files.h"
#include "host/capture/scan.h"
#include "host/import/import.h"

enum { ROUND_TICKS = 100000000 / TICK_NS, CORES = 61, CPUS = 4 * CORES, MISS_PERIOD = 10007 };

static int copies = 1, rank = WIRE_NONE, rank_count;
static gboolean is_card;

static const GOptionEntry options[] = {
    {"copies", 0, 0, G_OPTION_ARG_INT, &copies, "Play the recording N times", "N"},
    {"card", 0, 0, G_OPTION_ARG_NONE, &is_card,
     "Call the samples L2 misses, and give each thread one of 244 CPUs", NULL},
    {"rank", 0, 0, G_OPTION_ARG_INT, &rank, "As rank N, on a host of its own", "N"},
    {"ranks", 0, 0, G_OPTION_ARG_INT, &rank_count, "Of N ranks", "N"},
    {0}};

struct player {
    struct capture *capture;
    struct writer *writer;
    uint64_t delay_ticks, round_end;
};

static void describe_card(struct run *run)
{
    g_autoptr(GPtrArray) found =
        events_select(processor_knc(), "L2_DATA_READ_MISS_MEM_FILL", NULL, NULL);
    const struct event *event = found->pdata[0];
    run->events[0] = (struct run_event){
        run_keep(run, event->name), event->source, event->scope, event->cause, .sampled = true,
        .period = MISS_PERIOD};
    topology_free(run->topology);
    run->topology = topology_new();
    for (uint32_t cpu = 0; cpu < CPUS; cpu++)
        topology_add_cpu(run->topology, cpu, cpu / 4);
}

static void describe_rank(struct run *run)
{
    g_autofree char *host = g_strdup_printf("node%d", rank);
    run->host = run_keep(run, host);
    run->rank = rank;
    run->rank_count = rank_count;
}

static GBytes *find_part(GBytes *const *parts, enum image_part part, const char *path)
{
    g_auto(GStrv) candidates = debug_candidates(parts, part, path);
    for (char **candidate = candidates; *candidate; candidate++) {
        g_autoptr(GBytes) bytes = file_map(*candidate, NULL);
        if (bytes && debug_matches(parts, part, bytes))
            return g_steal_pointer(&bytes);
    }
    return NULL;
}

static void write_image(struct writer *writer, const struct capture_image *image)
{
    uint32_t number = writer_image(writer, image->path);
    GBytes *parts[IMAGE_PART_COUNT] = {0};
    for (int part = 0; image->opened && part < IMAGE_PART_COUNT; part++) {
        parts[part] = part == IMAGE_BINARY ? g_bytes_ref(image_file(image->opened))
                                           : find_part(parts, part, image->path);
        if (!parts[part])
            continue;
        size_t size;
        const uint8_t *bytes = g_bytes_get_data(parts[part], &size);
        for (size_t done = 0; done < size; done += WIRE_CHUNK_SIZE)
            writer_chunk(writer, bytes + done, MIN(size - done, WIRE_CHUNK_SIZE));
        writer_part(writer, number, part, parts[part]);
    }
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        g_bytes_unref(parts[part]);
}

static void play_block(const struct block *block, void *context)
{
    struct player *player = context;
    const struct block_run *run = block->runs;
    for (uint32_t i = 0, end = run->count; i < block->head.count; i++) {
        if (i == end)
            end += (++run)->count;
        struct sample sample = {block->locations[block->location_indices[i]],
                                block->ticks[i] + player->delay_ticks, block->weights[i], run->tid,
                                run->cpu};
        if (is_card) {
            sample.weight = MISS_PERIOD;
            sample.cpu = numbering_find(&player->capture->threads, (uint32_t)run->tid) % CPUS;
        }
        if (sample.tick >= player->round_end) {
            writer_flush(player->writer);
            player->round_end = sample.tick + ROUND_TICKS;
        }
        writer_sample(player->writer, 0, &sample);
    }
}

static int write_capture(struct capture *capture, int fd)
{
    AUTO(writer) *writer = writer_new(fd, capture->run);
    writer_origin(writer, capture->origin_tick);
    for (uint32_t i = 0; i < capture->images.count; i++)
        write_image(writer, numbering_value(&capture->images, i));
    for (uint32_t i = 0; i < capture->threads.count; i++) {
        struct capture_thread thread =
            *(struct capture_thread *)numbering_value(&capture->threads, i);
        thread.born_tick = thread.ended_tick = 0; /* it has a life in each copy */
        writer_thread(writer, (int32_t)capture->threads.keys[i], &thread);
    }
    struct player player = {capture, writer};
    for (int copy = 0; copy < copies; copy++, player.delay_ticks += capture->duration_ns / TICK_NS)
        scan_all(capture, 0, play_block, &player);
    writer_end(writer, copies * capture->duration_ns, 0);
    return writer_flush(writer);
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) parser = g_option_context_new("INPUT OUTPUT");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    AUTO(capture) *capture = g_option_context_parse(parser, &argc, &argv, &error) && argc == 3
                                 ? import_open(argv[1], NULL, NULL, &error)
                                 : NULL;
    if (!capture) {
        fprintf(stderr, "perf_to_capture: %s\n", error ? error->message : "see --help");
        return 2;
    }
    if (is_card)
        describe_card(capture->run);
    if (rank != WIRE_NONE)
        describe_rank(capture->run);
    return write_capture(capture, creat(argv[2], 0600)) != 0;
}
