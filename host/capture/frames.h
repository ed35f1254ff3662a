/* The container of a capture: a header, then checksummed frames. See docs/capture-format.md. */
#pragma once

#include "host/base/bytes.h"

enum {
    CAPTURE_VERSION = 1,
    FRAME_SIZE_LIMIT = (1 << 24) - 1,
    FRAME_UNPACKED_LIMIT = 4 << 20,
};

enum frame_type {
    FRAME_UNKNOWN, /* never written */
    FRAME_RUN,
    FRAME_ORIGIN,
    FRAME_THREADS,
    FRAME_IMAGE,
    FRAME_CHUNK,
    FRAME_PART,
    FRAME_SAMPLES,
    FRAME_LOSS,
    FRAME_TOTALS,
    FRAME_END,
    FRAME_SHAPE,
    FRAME_NOTICE,
    FRAME_TYPE_COUNT,
};

void frames_add_header(GByteArray *out);

/* `offset` is where `out` will start in the file. */
void frames_add(GByteArray *out, uint64_t offset, enum frame_type type, const GByteArray *payload);

/* The bytes that a reader left out. A cut-off last frame is no damage. */
struct damage {
    size_t bytes, first;
    uint32_t types; /* a bit for each frame_type that was hit */
};

void frames_note_damage(struct damage *damage, size_t offset, size_t size, unsigned type);

struct frame_reader {
    const uint8_t *bytes;
    size_t size, offset;
    struct damage damage;
};

struct frame {
    unsigned type;
    size_t offset;
    struct cursor payload;
};

bool frames_is_capture(const void *bytes, size_t size);

/* Also true of what is cut off before that can be told, as an empty file is. */
bool frames_begin_a_capture(const void *bytes, size_t size);

bool frames_open(struct frame_reader *reader, const void *bytes, size_t size, GError **error);

/* The next intact frame. */
bool frames_next(struct frame_reader *reader, struct frame *frame);

/* Counts the frame last read as damaged, for one whose content makes no sense. */
void frames_reject(struct frame_reader *reader, const struct frame *frame);

/* Appends at most FRAME_UNPACKED_LIMIT bytes, compressed. */
void frames_compress(GByteArray *out, const void *bytes, size_t size);

/* What the rest of the cursor unpacks to. The size is 0 for what cannot be unpacked. */
size_t frames_unpacked_size(struct cursor packed);
bool frames_decompress(void *out, struct cursor packed);

uint64_t frames_content_key(GBytes *content);
