/* Reads a capture. The bytes are not trusted: what is intact is used, and the rest is counted. */
#pragma once

#include "host/base/numbering.h"
#include "host/capture/embedded.h"
#include "host/capture/frames.h"
#include "host/capture/writer.h"

/* What a CPU runs when it has nothing to run. */
enum { IDLE_TID = 0 };
#define IDLE_NAME "[idle]"

struct capture_image {
    const char *path;
    struct embedded_file parts[IMAGE_PART_COUNT];
    uint32_t first_alike; /* the index of the first image with this path and content */

    /* Set by capture_open_image */
    bool tried;
    struct image *opened;
    const char *problem; /* why a file could not be opened */
};

/* What a table holds in the place of samples. */
struct capture_sum {
    uint64_t location, samples, events;
};

struct capture_event {
    uint64_t samples, throttles;
    uint64_t written_samples; /* by the end frame, or 0; more than `samples` after damage */
    bool has_total;
    struct event_total total;

    /* For a table only */
    GArray *sums; /* struct capture_sum */
    uint64_t total_without_cpu;
    bool has_inferred_samples, has_assumed_cause;
    bool is_in_samples; /* the table does not say how many events a sample stands for */
};

/* Small, since it is all the memory that a longer run takes. */
struct stored_block {
    const uint8_t *payload;
    uint32_t size;
    uint32_t count : 24, event : 7;
    uint32_t is_invalid : 1; /* it did not decode, and has been counted as damage */
};

enum capture_kind { CAPTURE_OWN, CAPTURE_PERF, CAPTURE_TABLE };

struct capture {
    enum capture_kind kind;
    const char *path;          /* as the user named it, or NULL */
    struct merge *merge;       /* NULL unless it stands for several inputs: see merge.h */
    const char *imported_from; /* a path, or NULL */
    bool lacks_times, lacks_cpus;

    struct run *run;
    struct capture_event events[WIRE_EVENT_LIMIT];
    struct numbering threads; /* struct capture_thread, by tid */
    struct numbering images;  /* struct capture_image, by number */
    GArray *shapes;           /* struct site_shape */

    uint64_t origin_tick, duration_ns;
    uint64_t lost_records; /* of all events together */
    bool has_unannounced_loss;
    bool has_end;
    bool is_growing; /* it is known to be still being recorded */
    bool was_killed; /* SIGKILL ended the command */
    struct damage damage;

    uint64_t spare_used; /* of the room for files that unpack to far more than their stored size */
    GBytes *bytes;
    bool is_mapped; /* see capture_parse_mapped */
    GArray *blocks; /* struct stored_block */

    /* Where capture_extend goes on */
    size_t parsed_size;
    GArray *chunks; /* struct embedded_chunk, of the file that the next FRAME_PART names */
    uint64_t last_tick;
};

/* An empty one, which takes over the run. */
struct capture *capture_new(struct run *run);

/* Keeps a reference to the bytes. */
struct capture *capture_parse(GBytes *bytes, GError **error);

/* For a whole mapped file, whose pages leave memory once they have been read. */
struct capture *capture_parse_mapped(GBytes *bytes, GError **error);

/* Says that a reader has gone from one place in the bytes to another. */
void capture_release(const struct capture *capture, const uint8_t *from, const uint8_t *to);
void capture_release_all(const struct capture *capture);

/* Reads on, in a longer view of the same file. The caller keeps the earlier views alive. An image
 * is closed when a further part of it comes. */
void capture_extend(struct capture *capture, GBytes *bytes);
void capture_free(struct capture *capture);
DEFINE_AUTO(capture)

/* It has its end, and no damage. */
bool capture_is_whole(const struct capture *capture);

/* The command ran to an end of its own, and all that was recorded is there. */
bool capture_is_complete(const struct capture *capture);

/* An event's counter values, added up as they are. */
uint64_t capture_counter_sum(const struct capture *capture, uint32_t event);

/* NULL for a thread that the capture does not describe. */
const struct capture_thread *capture_thread(const struct capture *capture, int32_t tid);

/* NULL for NO_IMAGE. Images with the same path and content give the same result. */
struct capture_image *capture_image(const struct capture *capture, uint32_t number);

/* For an image that is not embedded: sets it apart from others with its path, and leaves it to the
 * caller to set `opened` or `problem`. */
struct capture_image *capture_claim_image(struct capture *capture, uint32_t number);

/* NULL where the image is no file, or was not embedded. The capture owns the result. */
struct image *capture_open_image(struct capture *capture, struct capture_image *image);
