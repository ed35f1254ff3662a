/* Sizes the chunks of files to the link's speed, since samples wait behind those under way. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PACE_CHUNKS = 4, PACE_WAIT_NS = 50000000 };

struct pace_chunk {
    uint64_t time, size;
    uint64_t bytes_under_way; /* when it was sent, with its own */
};

/* Start it zeroed. */
struct pace {
    struct pace_chunk chunks[PACE_CHUNKS];
    uint64_t sent, taken;
    uint64_t bytes_under_way;
    uint64_t window;      /* the bytes that the link carries in a round trip and PACE_WAIT_NS */
    uint64_t quickest_ns; /* of the round trips */
};

/* The size of the next chunk, or 0 while it must wait. */
size_t pace_allowance(const struct pace *pace);

void pace_note_sent(struct pace *pace, size_t size, uint64_t now_ns);

/* The host has taken the oldest chunk. */
void pace_note_taken(struct pace *pace, uint64_t now_ns);
