/* Reads the samples of a capture, in portions that several threads can take at once. */
#pragma once

#include "host/capture/capture.h"

/* Consecutive blocks of one event and one merged input. */
struct portion {
    struct capture *capture;
    unsigned member;
    uint32_t event; /* the member's own index */
    guint first_block, end_block;
    GSList *invalid; /* struct stored_block */
};

/* An array of struct portion, in order, each of about `samples`. They start at `first_block` of
 * each member. */
GArray *scan_portions(struct capture *capture, uint32_t event, guint first_block, uint32_t samples);

/* Calls `visit` with the portion's blocks in order. Their threads, CPUs, images and ticks are the
 * member's own. Thread-safe, for different portions. */
void scan_read(struct portion *portion, bool wants_ticks,
               void (*visit)(const struct block *, void *), void *context);

/* Counts the blocks that did not decode as damage. Call it for each portion that was read, in order
 * and one at a time. */
void scan_end(struct portion *portion);

/* All three, on this thread. */
void scan_all(struct capture *capture, uint32_t event, void (*visit)(const struct block *, void *),
              void *context);
