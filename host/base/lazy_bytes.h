/* Bytes that are made piece by piece, when they are first needed. The rest take no memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/cleanup.h"

/* Returns whether it made all of the piece. It may be called on several threads at once. */
typedef bool piece_maker(void *context, size_t piece, uint8_t *out);

struct lazy_bytes;

/* `starts` has the offset of each piece, and then the size of all. Takes over `starts` and
 * `context`, which it frees with g_free. */
struct lazy_bytes *lazy_bytes_new(uint64_t *starts, size_t piece_count, piece_maker *make,
                                  void *context);

/* For bytes that are all there already, or NULL for none. */
struct lazy_bytes *lazy_bytes_of(GBytes *bytes);
void lazy_bytes_free(struct lazy_bytes *lazy);
DEFINE_AUTO(lazy_bytes)

/* All of them. What has not been asked for, or could not be made, reads as 0. */
GBytes *lazy_bytes_view(const struct lazy_bytes *lazy);

/* Makes a part that lies within the bytes. Thread-safe. */
void lazy_bytes_need(struct lazy_bytes *lazy, uint64_t offset, uint64_t size);

/* Gives a part without keeping it: where it is if it has been made, else in `*copy`, which the
 * caller frees with g_free. Thread-safe. */
const uint8_t *lazy_bytes_borrow(struct lazy_bytes *lazy, uint64_t offset, uint64_t size,
                                 void **copy);

/* Makes all that is left, and gives the view. */
GBytes *lazy_bytes_whole(struct lazy_bytes *lazy);
