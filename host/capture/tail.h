/* Follows a capture as it is written, and parses each frame once. */
#pragma once

#include "host/capture/capture.h"

struct tail;

/* Borrows the descriptor, of a regular file that is open for reading. */
struct tail *tail_new(int fd);
void tail_free(struct tail *tail);

/* The capture, which the tail owns, read up to `size`; that never shrinks. NULL if the file does
 * not hold so much, or no capture yet. */
struct capture *tail_read(struct tail *tail, size_t size);
