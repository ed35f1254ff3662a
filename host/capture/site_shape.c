#include "host/capture/site_shape.h"

#include "mic_agent/varint.h"

/* A shape is stored as its words, so its layout is part of the format. */
enum { WORD_COUNT = sizeof(struct shape) / sizeof(uint64_t) };

void site_shape_encode(const struct site_shape *site, GByteArray *out)
{
    uint64_t words[WORD_COUNT];
    memcpy(words, &site->shape, sizeof words);
    bytes_add_number(out, site->location);
    bytes_add_number(out, site->source);
    bytes_add_number(out, varint_fold(site->tid));
    bytes_add_number(out, varint_fold(site->cpu));
    bytes_add_number(out, site->tick);
    for (size_t i = 0; i < WORD_COUNT; i++)
        bytes_add_number(out, words[i]);
    bytes_add_number(out, site->weight);
}

void site_shape_decode(struct site_shape *site, struct cursor *payload)
{
    site->location = cursor_number(payload);
    site->source = cursor_number_below(payload, SHAPE_SOURCE_COUNT);
    site->tid = (int32_t)varint_unfold(cursor_number(payload));
    site->cpu = (int32_t)varint_unfold(cursor_number(payload));
    site->tick = cursor_number(payload);
    uint64_t words[WORD_COUNT];
    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = cursor_number(payload);
    site->weight = cursor_number(payload);
    struct shape *shape = memcpy(&site->shape, words, sizeof words);

    uint64_t executions = shape_executions(shape);
    if (shape->empty > executions || executions > shape->lanes ||
        shape->active_lanes > shape->lanes || shape->lowest > shape->highest)
        cursor_fail(payload);
}
