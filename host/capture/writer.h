/* Appends to a capture. After a failed write it drops the rest, which leaves a valid prefix. */
#pragma once

#include "host/binary/image.h"
#include "host/capture/block.h"
#include "host/capture/run.h"
#include "host/capture/site_shape.h"

enum { IMAGE_SIZE_LIMIT = INT32_MAX };

/* An event's final count. */
struct event_total {
    uint64_t running_ns, possible_ns; /* it ran for less where it shared a counter */
    uint64_t *by_cpu;                 /* in the topology's order */
};

struct capture_thread {
    int32_t pid;
    const char *name;
    uint64_t born_tick, ended_tick; /* 0 for what the recording did not see */
    bool was_refused;               /* the kernel dropped its events when it ran a new program */
};

struct writer;

/* Borrows the descriptor and the run. */
struct writer *writer_new(int fd, const struct run *run);
void writer_free(struct writer *writer);
DEFINE_AUTO(writer)

/* The sample clock's reading when the recording began. */
void writer_origin(struct writer *writer, uint64_t tick);

/* A later call for the same thread replaces the earlier one. */
void writer_thread(struct writer *writer, int32_t tid, const struct capture_thread *thread);

/* Returns the image's number, for locations. Names in square brackets are not files. */
uint32_t writer_image(struct writer *writer, const char *path);

/* A file is embedded as its chunks, then named by writer_part. NULL there discards the chunks. */
void writer_chunk(struct writer *writer, const void *bytes, size_t size);
void writer_part(struct writer *writer, uint32_t image, enum image_part part, GBytes *content);

void writer_sample(struct writer *writer, uint32_t event, const struct sample *sample);
void writer_shape(struct writer *writer, const struct site_shape *site);
void writer_loss(struct writer *writer, const struct wire_loss *loss);
void writer_total(struct writer *writer, uint32_t event, const struct event_total *total);

/* Adds to the run's notices. */
void writer_notice(struct writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The last frame. The status is the command's, as from waitpid. */
void writer_end(struct writer *writer, uint64_t duration_ns, int wait_status);

/* Writes all that is pending. Returns 0, or the errno of the first write that ever failed. */
int writer_flush(struct writer *writer);

uint64_t writer_size(const struct writer *writer);
