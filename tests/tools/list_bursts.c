/* list_bursts CAPTURE: each burst of index vectors, as a line of JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "host/base/file.h"
#include "host/capture/capture.h"
#include "host/capture/scan.h"

static const char *function_of(struct capture *capture, uint64_t location)
{
    struct image *image =
        capture_open_image(capture, capture_image(capture, location_image(location)));
    uint64_t address = 0;
    image_address_of_offset(image, location_offset(location), &address);
    return image_function_name(image, image_function_at(image, address));
}

struct overlap {
    const struct site_shape *burst;
    unsigned samples; /* on its instruction and thread, in its first two ticks */
};

static void count_overlap(const struct block *block, void *context)
{
    struct overlap *overlap = context;
    const struct site_shape *burst = overlap->burst;
    uint32_t i = 0;
    for (const struct block_run *run = block->runs; run < block->runs + block->run_count; run++)
        for (uint32_t end = i + run->count; i < end; i++)
            overlap->samples += run->tid == burst->tid && block->ticks[i] - burst->tick < 2 &&
                                block->locations[block->location_indices[i]] == burst->location;
}

static void print_burst(struct capture *capture, const struct site_shape *burst)
{
    const struct shape *shape = &burst->shape;
    uint64_t vectors = shape_executions(shape);
    double seconds = (double)(burst->tick - capture->origin_tick) * TICK_NS / 1e9;
    printf("{\"function\": \"%s\", \"offset\": %" PRIu64 ", \"tid\": %d, \"seconds\": %.3f, ",
           function_of(capture, burst->location), location_offset(burst->location), burst->tid,
           seconds);
    struct overlap overlap = {burst};
    scan_all(capture, 0, count_overlap, &overlap);
    printf("\"samples\": %u, ", overlap.samples);
    printf("\"vectors\": %" PRIu64 ", \"weight\": %" PRIu64 ", \"lanes\": %g, \"active\": %g, ",
           vectors, burst->weight, (double)shape->lanes / (double)vectors,
           (double)shape->active_lanes / (double)vectors);
    printf("\"lines\": %g, \"stride\": %" PRId64 ", \"lowest\": %" PRIu64 ", \"highest\": %" PRIu64
           ", \"on_small_pages\": %" PRIu64 ", \"on_huge_pages\": %" PRIu64 "}\n",
           (double)shape->lines / (double)vectors, shape->stride, shape->lowest, shape->highest,
           shape->on_small_pages, shape->on_huge_pages);
}

int main(int argc, char **argv)
{
    g_autoptr(GBytes) bytes = argc == 2 ? file_map(argv[1], NULL) : NULL;
    AUTO(capture) *capture = bytes ? capture_parse(bytes, NULL) : NULL;
    if (!capture)
        return 1;
    for (guint i = 0; i < capture->shapes->len; i++)
        print_burst(capture, &g_array_index(capture->shapes, struct site_shape, i));
    return 0;
}
