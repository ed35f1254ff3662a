#include "host/capture/capture.h"

#include <inttypes.h>
#include <signal.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/capture/merge.h"
#include "mic_agent/varint.h"

static void parse_threads(struct capture *capture, struct cursor *payload)
{
    while (cursor_left(payload)) {
        uint32_t tid = cursor_number(payload);
        struct capture_thread *thread = numbering_at(&capture->threads, tid);
        thread->pid = (int32_t)cursor_number(payload);
        thread->name = cursor_string(payload, capture->run->strings);
        if (tid == IDLE_TID)
            thread->name = IDLE_NAME;
        thread->born_tick = cursor_number(payload);
        thread->ended_tick = cursor_number(payload);
        thread->was_refused = cursor_number(payload);
    }
}

static void parse_image(struct capture *capture, struct cursor *payload)
{
    uint64_t number = cursor_number_below(payload, IMAGE_LIMIT);
    const char *path = cursor_string(payload, capture->run->strings);
    if (number != NO_IMAGE)
        ((struct capture_image *)numbering_at(&capture->images, number))->path = path;
}

static void parse_chunk(struct capture *capture, struct cursor *payload)
{
    if (cursor_number(payload) == 0)
        g_array_set_size(capture->chunks, 0);
    g_array_append_val(capture->chunks,
                       ((struct embedded_chunk){*payload, frames_unpacked_size(*payload)}));
}

static void parse_part(struct capture *capture, struct cursor *payload)
{
    uint32_t index = numbering_find(&capture->images, cursor_number(payload));
    enum image_part part = cursor_number_below(payload, IMAGE_PART_COUNT);
    uint64_t size = cursor_number_below(payload, IMAGE_SIZE_LIMIT + 1ULL);
    uint64_t key = cursor_number(payload);
    if (payload->failed || index == NUMBERING_NONE)
        return;
    struct capture_image *image = numbering_value(&capture->images, index);
    g_clear_pointer(&image->parts[part].chunks, g_array_unref);
    image->parts[part] = (struct embedded_file){g_array_copy(capture->chunks), size, key};
    g_array_set_size(capture->chunks, 0);
    g_clear_pointer(&image->opened, image_free);
    image->tried = false;
    image->problem = NULL;
}

static void parse_samples(struct capture *capture, struct cursor *payload)
{
    struct cursor whole = *payload;
    struct block_head head;
    if (!block_decode_head(payload, &head) || head.event >= capture->run->event_count) {
        cursor_fail(payload);
        return;
    }
    g_array_append_val(capture->blocks, ((struct stored_block){whole.at, cursor_left(&whole),
                                                               head.count, head.event}));
    capture->events[head.event].samples += head.count;
    capture->origin_tick = MIN(capture->origin_tick, head.first_tick);
    capture->last_tick = MAX(capture->last_tick, head.last_tick);
}

static void parse_loss(struct capture *capture, struct cursor *payload)
{
    cursor_number(payload); /* the CPU */
    capture->lost_records += cursor_number(payload);
    capture->has_unannounced_loss |= cursor_number(payload) != 0;
    uint64_t throttled = varint_unfold(cursor_number(payload));
    if (!payload->failed && throttled < capture->run->event_count)
        capture->events[throttled].throttles++;
}

static void parse_totals(struct capture *capture, struct cursor *payload)
{
    struct capture_event *event =
        &capture->events[cursor_number_below(payload, capture->run->event_count)];
    guint cpu_count = capture->run->topology->cpus->len;
    event->total.running_ns = cursor_number(payload);
    event->total.possible_ns = cursor_number(payload);
    event->total.by_cpu = g_renew(uint64_t, event->total.by_cpu, cpu_count);
    for (guint i = 0; i < cpu_count; i++)
        event->total.by_cpu[i] = cursor_number(payload);
    event->has_total = !payload->failed;
}

static void parse_shape(struct capture *capture, struct cursor *payload)
{
    struct site_shape site;
    site_shape_decode(&site, payload);
    if (!payload->failed)
        g_array_append_val(capture->shapes, site);
}

/* It sums up the frames before it, in case some are damaged. */
static void parse_end(struct capture *capture, struct cursor *payload)
{
    capture->duration_ns = cursor_number(payload);
    cursor_number(payload); /* the exit status */
    capture->was_killed = cursor_number(payload) == SIGKILL;
    uint64_t lost_records = cursor_number(payload);
    capture->lost_records = MAX(capture->lost_records, lost_records);
    capture->has_unannounced_loss |= cursor_number(payload) != 0;
    for (unsigned event = 0; event < capture->run->event_count; event++)
        capture->events[event].written_samples = cursor_number(payload);
    capture->has_end = !payload->failed;
}

static void parse_frame(struct capture *capture, struct frame *frame)
{
    struct cursor *payload = &frame->payload;
    switch (frame->type) {
    case FRAME_ORIGIN: {
        uint64_t tick = cursor_number(payload);
        capture->origin_tick = MIN(capture->origin_tick, tick);
        break;
    }
    case FRAME_THREADS:
        parse_threads(capture, payload);
        break;
    case FRAME_IMAGE:
        parse_image(capture, payload);
        break;
    case FRAME_CHUNK:
        parse_chunk(capture, payload);
        break;
    case FRAME_PART:
        parse_part(capture, payload);
        break;
    case FRAME_SAMPLES:
        parse_samples(capture, payload);
        break;
    case FRAME_LOSS:
        parse_loss(capture, payload);
        break;
    case FRAME_TOTALS:
        parse_totals(capture, payload);
        break;
    case FRAME_SHAPE:
        parse_shape(capture, payload);
        break;
    case FRAME_NOTICE:
        run_notice(capture->run, "%s", cursor_string(payload, capture->run->strings));
        break;
    case FRAME_END:
        parse_end(capture, payload);
        break;
    default:
        break; /* a later micprof may add frames that older ones can do without */
    }
}

static void find_alike_images(struct capture *capture)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t index = 0; index < capture->images.count; index++) {
        struct capture_image *image = numbering_value(&capture->images, index);
        char *name = g_strdup_printf("%" PRIx64 " %s", image->parts[IMAGE_BINARY].key, image->path);
        void *first;
        if (!g_hash_table_lookup_extended(firsts, name, NULL, &first))
            first = GUINT_TO_POINTER(index);
        g_hash_table_insert(firsts, name, first);
        image->first_alike = GPOINTER_TO_UINT(first);
    }
}

struct capture *capture_new(struct run *run)
{
    struct capture *capture = g_new0(struct capture, 1);
    capture->run = run;
    capture->blocks = g_array_new(false, false, sizeof(struct stored_block));
    capture->chunks = g_array_new(false, false, sizeof(struct embedded_chunk));
    capture->shapes = g_array_new(false, false, sizeof(struct site_shape));
    capture->origin_tick = UINT64_MAX;
    numbering_init(&capture->threads, sizeof(struct capture_thread));
    numbering_init(&capture->images, sizeof(struct capture_image));
    return capture;
}

static struct capture *parse(GBytes *bytes, bool is_mapped, GError **error)
{
    struct frame_reader reader;
    struct frame frame;
    if (!frames_open(&reader, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
        return NULL;
    struct run *run = NULL;
    const char *excess = NULL;
    bool has_frame = frames_next(&reader, &frame);
    if (has_frame && frame.type == FRAME_RUN)
        run = run_decode(frame.payload, &excess);
    if (excess) {
        error_fail(error, "the capture has %s, the limit", excess);
        return NULL;
    }
    if (!run) {
        error_fail(error, "the capture is %s its description of the run, so nothing can be read",
                   has_frame || reader.damage.bytes ? "damaged in" : "cut off inside");
        return NULL;
    }

    struct capture *capture = capture_new(run);
    capture->is_mapped = is_mapped;
    capture->parsed_size = reader.offset;
    capture->damage = reader.damage;
    capture_extend(capture, bytes);
    return capture;
}

struct capture *capture_parse(GBytes *bytes, GError **error)
{
    return parse(bytes, false, error);
}

struct capture *capture_parse_mapped(GBytes *bytes, GError **error)
{
    return parse(bytes, true, error);
}

void capture_release(const struct capture *capture, const uint8_t *from, const uint8_t *to)
{
    if (capture->is_mapped)
        file_release(g_bytes_get_data(capture->bytes, NULL), from, to);
}

void capture_release_all(const struct capture *capture)
{
    size_t size = 0;
    const uint8_t *start = capture->is_mapped ? g_bytes_get_data(capture->bytes, &size) : NULL;
    if (start)
        capture_release(capture, start, start + size);
}

void capture_extend(struct capture *capture, GBytes *bytes)
{
    g_assert(!capture->is_mapped || !capture->bytes); /* pages are let go within one view */
    g_bytes_unref(capture->bytes);
    capture->bytes = g_bytes_ref(bytes);
    struct frame_reader reader = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                  capture->parsed_size, capture->damage};
    struct frame frame;
    while (frames_next(&reader, &frame)) {
        parse_frame(capture, &frame);
        if (frame.payload.failed)
            frames_reject(&reader, &frame);
        capture_release(capture, reader.bytes + frame.offset, reader.bytes + reader.offset);
    }
    capture->parsed_size = reader.offset;
    capture->damage = reader.damage;
    if (capture->blocks->len)
        capture->duration_ns =
            MAX(capture->duration_ns, (capture->last_tick - capture->origin_tick + 1) * TICK_NS);
    find_alike_images(capture);
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    for (uint32_t index = 0; index < capture->images.count; index++) {
        struct capture_image *image = numbering_value(&capture->images, index);
        image_free(image->opened);
        for (int part = 0; part < IMAGE_PART_COUNT; part++)
            g_clear_pointer(&image->parts[part].chunks, g_array_unref);
    }
    for (int event = 0; event < WIRE_EVENT_LIMIT; event++) {
        g_free(capture->events[event].total.by_cpu);
        g_clear_pointer(&capture->events[event].sums, g_array_unref);
    }
    numbering_clear(&capture->threads);
    numbering_clear(&capture->images);
    g_array_unref(capture->blocks);
    g_array_unref(capture->chunks);
    g_array_unref(capture->shapes);
    g_bytes_unref(capture->bytes);
    run_free(capture->run);
    merge_free(capture->merge);
    g_free(capture);
}

bool capture_is_whole(const struct capture *capture)
{
    return capture->has_end && !capture->damage.bytes;
}

bool capture_is_complete(const struct capture *capture)
{
    return capture_is_whole(capture) && !capture->was_killed;
}

uint64_t capture_counter_sum(const struct capture *capture, uint32_t event)
{
    const struct capture_event *counted = &capture->events[event];
    uint64_t sum = counted->total_without_cpu;
    for (guint i = 0; counted->has_total && i < capture->run->topology->cpus->len; i++)
        sum += counted->total.by_cpu[i];
    return sum;
}

const struct capture_thread *capture_thread(const struct capture *capture, int32_t tid)
{
    uint32_t index = numbering_find(&capture->threads, (uint32_t)tid);
    return index == NUMBERING_NONE ? NULL : numbering_value(&capture->threads, index);
}
