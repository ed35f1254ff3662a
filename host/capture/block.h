/* A block of one event's samples, stored by column. It decodes without any other block. */
#pragma once

#include "host/base/bytes.h"

enum {
    BLOCK_SAMPLE_LIMIT = 1 << 16,
    TICK_NS = 100000,
    LOCATION_OFFSET_BITS = 40,
    IMAGE_LIMIT = 1 << (64 - LOCATION_OFFSET_BITS),
    NO_IMAGE = 0,
    NO_ID = -1, /* for a sample with no thread or no CPU */
};

/* A location is an image's number and an offset in its file. */
static inline uint64_t location_of(uint32_t image, uint64_t offset)
{
    return (uint64_t)image << LOCATION_OFFSET_BITS | offset % (1ULL << LOCATION_OFFSET_BITS);
}

static inline uint32_t location_image(uint64_t location)
{
    return location >> LOCATION_OFFSET_BITS;
}

static inline uint64_t location_offset(uint64_t location)
{
    return location % (1ULL << LOCATION_OFFSET_BITS);
}

struct sample {
    uint64_t location, tick;
    uint64_t weight; /* the events that it stands for */
    int32_t tid, cpu;
};

/* What a reader needs to pass a block over; it is not compressed. */
struct block_head {
    uint32_t event, count;
    uint64_t first_tick, last_tick;
};

/* Consecutive samples of one thread on one CPU. */
struct block_run {
    int32_t tid, cpu;
    uint32_t count;
};

struct block {
    struct block_head head;
    uint32_t location_count, run_count;
    uint64_t locations[BLOCK_SAMPLE_LIMIT];
    struct block_run runs[BLOCK_SAMPLE_LIMIT];

    /* For each sample */
    uint16_t location_indices[BLOCK_SAMPLE_LIMIT];
    uint64_t ticks[BLOCK_SAMPLE_LIMIT];
    uint64_t weights[BLOCK_SAMPLE_LIMIT];
};

/* Takes 1 to BLOCK_SAMPLE_LIMIT samples. */
void block_encode(GByteArray *out, uint32_t event, const struct sample *samples, uint32_t count);

bool block_decode_head(struct cursor *payload, struct block_head *head);

/* False if the stored block is invalid. Unless `wants_ticks`, the block's ticks mean nothing. */
bool block_decode(struct cursor payload, bool wants_ticks, struct block *block);
