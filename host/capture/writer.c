#include "host/capture/writer.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/capture/frames.h"
#include "mic_agent/varint.h"

enum {
    PENDING_LIMIT = 1 << 20,
    RUN_COPIES = 2, /* no other frame can be read without it */
};

struct writer {
    int fd, error;
    const struct run *run;
    uint64_t written;
    GByteArray *pending; /* whole frames */
    GByteArray *payload; /* of the frame being built */
    GByteArray *threads; /* the next frame of those */
    uint32_t image_count;
    uint64_t embedded_size; /* of the file whose chunks are being written */
    struct sample *samples[WIRE_EVENT_LIMIT];
    uint32_t sample_counts[WIRE_EVENT_LIMIT];

    /* For the end frame */
    uint64_t written_samples[WIRE_EVENT_LIMIT], lost_records;
    bool has_unannounced_loss;
};

static void write_pending(struct writer *writer)
{
    for (size_t done = 0; done < writer->pending->len && !writer->error;) {
        ssize_t count =
            write(writer->fd, writer->pending->data + done, writer->pending->len - done);
        if (count < 0) {
            writer->error = errno;
        } else {
            done += count;
            writer->written += count;
        }
    }
    g_byte_array_set_size(writer->pending, 0);
}

static void add_frame(struct writer *writer, enum frame_type type, GByteArray *payload)
{
    frames_add(writer->pending, writer->written, type, payload);
    g_byte_array_set_size(payload, 0);
    if (writer->pending->len > PENDING_LIMIT)
        write_pending(writer);
}

static void add_numbers(struct writer *writer, enum frame_type type, const uint64_t *numbers,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_add_number(writer->payload, numbers[i]);
    add_frame(writer, type, writer->payload);
}

struct writer *writer_new(int fd, const struct run *run)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->fd = fd;
    writer->run = run;
    writer->pending = g_byte_array_new();
    writer->payload = g_byte_array_new();
    writer->threads = g_byte_array_new();
    for (unsigned event = 0; event < run->event_count; event++)
        writer->samples[event] = g_new(struct sample, BLOCK_SAMPLE_LIMIT);
    frames_add_header(writer->pending);
    for (int copy = 0; copy < RUN_COPIES; copy++) {
        run_encode(run, writer->payload);
        add_frame(writer, FRAME_RUN, writer->payload);
    }
    return writer;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    g_byte_array_unref(writer->pending);
    g_byte_array_unref(writer->payload);
    g_byte_array_unref(writer->threads);
    for (unsigned event = 0; event < WIRE_EVENT_LIMIT; event++)
        g_free(writer->samples[event]);
    g_free(writer);
}

void writer_origin(struct writer *writer, uint64_t tick)
{
    add_numbers(writer, FRAME_ORIGIN, &tick, 1);
}

static void end_threads(struct writer *writer)
{
    if (writer->threads->len)
        add_frame(writer, FRAME_THREADS, writer->threads);
}

void writer_thread(struct writer *writer, int32_t tid, const struct capture_thread *thread)
{
    bytes_add_number(writer->threads, (uint32_t)tid);
    bytes_add_number(writer->threads, (uint32_t)thread->pid);
    bytes_add_string(writer->threads, thread->name);
    bytes_add_number(writer->threads, thread->born_tick);
    bytes_add_number(writer->threads, thread->ended_tick);
    bytes_add_number(writer->threads, thread->was_refused);
    if (writer->threads->len > PENDING_LIMIT)
        end_threads(writer);
}

uint32_t writer_image(struct writer *writer, const char *path)
{
    if (writer->image_count + 1 == IMAGE_LIMIT)
        return NO_IMAGE;
    bytes_add_number(writer->payload, ++writer->image_count);
    bytes_add_string(writer->payload, path);
    add_frame(writer, FRAME_IMAGE, writer->payload);
    return writer->image_count;
}

void writer_chunk(struct writer *writer, const void *bytes, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        step = MIN(size - done, FRAME_UNPACKED_LIMIT);
        bytes_add_number(writer->payload, writer->embedded_size);
        frames_compress(writer->payload, (const uint8_t *)bytes + done, step);
        add_frame(writer, FRAME_CHUNK, writer->payload);
        writer->embedded_size += step;
    }
}

void writer_part(struct writer *writer, uint32_t image, enum image_part part, GBytes *content)
{
    writer->embedded_size = 0;
    if (content) {
        uint64_t numbers[] = {image, part, g_bytes_get_size(content), frames_content_key(content)};
        add_numbers(writer, FRAME_PART, numbers, G_N_ELEMENTS(numbers));
    }
}

static void end_block(struct writer *writer, uint32_t event)
{
    end_threads(writer);
    if (!writer->sample_counts[event])
        return;
    block_encode(writer->payload, event, writer->samples[event], writer->sample_counts[event]);
    add_frame(writer, FRAME_SAMPLES, writer->payload);
    writer->written_samples[event] += writer->sample_counts[event];
    writer->sample_counts[event] = 0;
}

void writer_sample(struct writer *writer, uint32_t event, const struct sample *sample)
{
    /* By field: wide loads of what the caller has just stored in pieces would stall. */
    writer->samples[event][writer->sample_counts[event]++] =
        (struct sample){sample->location, sample->tick, sample->weight, sample->tid, sample->cpu};
    if (writer->sample_counts[event] == BLOCK_SAMPLE_LIMIT)
        end_block(writer, event);
}

void writer_shape(struct writer *writer, const struct site_shape *site)
{
    site_shape_encode(site, writer->payload);
    add_frame(writer, FRAME_SHAPE, writer->payload);
}

void writer_loss(struct writer *writer, const struct wire_loss *loss)
{
    uint64_t numbers[] = {varint_fold(loss->cpu), loss->records, loss->unannounced != 0,
                          varint_fold(loss->throttled_event)};
    add_numbers(writer, FRAME_LOSS, numbers, G_N_ELEMENTS(numbers));
    writer->lost_records += loss->records;
    writer->has_unannounced_loss |= loss->unannounced != 0;
}

void writer_total(struct writer *writer, uint32_t event, const struct event_total *total)
{
    bytes_add_number(writer->payload, event);
    bytes_add_number(writer->payload, total->running_ns);
    bytes_add_number(writer->payload, total->possible_ns);
    add_numbers(writer, FRAME_TOTALS, total->by_cpu, writer->run->topology->cpus->len);
}

static void end_blocks(struct writer *writer)
{
    for (uint32_t event = 0; event < writer->run->event_count; event++)
        end_block(writer, event);
}

void writer_notice(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bytes_add_string(writer->payload, text);
    add_frame(writer, FRAME_NOTICE, writer->payload);
}

void writer_end(struct writer *writer, uint64_t duration_ns, int wait_status)
{
    end_blocks(writer);
    bytes_add_number(writer->payload, duration_ns);
    bytes_add_number(writer->payload, WIFSIGNALED(wait_status) ? 0 : WEXITSTATUS(wait_status));
    bytes_add_number(writer->payload, WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0);
    bytes_add_number(writer->payload, writer->lost_records);
    bytes_add_number(writer->payload, writer->has_unannounced_loss);
    add_numbers(writer, FRAME_END, writer->written_samples, writer->run->event_count);
}

int writer_flush(struct writer *writer)
{
    end_blocks(writer);
    write_pending(writer);
    return writer->error;
}

uint64_t writer_size(const struct writer *writer)
{
    return writer->written;
}
