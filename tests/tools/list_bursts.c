/* list_bursts CAPTURE: each burst of index vectors, as a line of JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "host/base/file.h"
#include "host/capture/capture.h"

static const char *function_of(struct capture *capture, uint64_t location)
{
    struct image *image =
        capture_open_image(capture, capture_image(capture, location_image(location)));
    uint64_t address = 0;
    image_address_of_offset(image, location_offset(location), &address);
    return image_function_name(image, image_function_at(image, address));
}

static void print_burst(struct capture *capture, const struct site_shape *burst)
{
    const struct shape *shape = &burst->shape;
    uint64_t vectors = shape_executions(shape);
    double seconds = (double)(burst->tick - capture->origin_tick) * TICK_NS / 1e9;
    printf("{\"function\": \"%s\", \"offset\": %" PRIu64 ", \"tid\": %d, \"seconds\": %.3f, ",
           function_of(capture, burst->location), location_offset(burst->location), burst->tid,
           seconds);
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
