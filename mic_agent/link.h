/* The agent's end of the byte stream. Output is queued, so a slow host never stalls the rings. */
#pragma once

#include <linux/poll.h>
#include <stdbool.h>
#include <stddef.h>

#include "mic_agent/wire.h"

enum { LINK_WATCHED = 2 };

/* Takes over two descriptors, and queues the greeting. */
void link_open(int input, int output);

/* Fills in what to poll. The first entry is ready when link_receive has work. The second has no
 * descriptor unless there is output. */
void link_watch(struct pollfd ready[LINK_WATCHED], bool has_more_to_send);

/* False once the host has gone. */
bool link_is_up(void);

/* Goes on as if it had. */
void link_drop(void);

/* Bytes that the host has not yet taken. */
size_t link_backlog(void);

/* Gives room for a message of up to `limit` bytes; link_end queues the first `size` of them. */
uint8_t *link_begin(size_t limit);
void link_end(enum wire_type type, size_t size);

void link_send(enum wire_type type, const void *head, size_t head_size, const char *tail);
void link_send_number(enum wire_type type, int value);
#define LINK_SEND(type, head) link_send(type, head, sizeof *(head), "")

/* Passes a descriptor back over the link's input, a socket, and queues WIRE_LENT. */
bool link_lend(int fd);

/* Writes what the link takes now. */
void link_flush(void);

/* The next whole message, if there is one: 8-byte aligned, followed by a NUL, and valid until the
 * next call. */
void *link_receive(struct wire_header *header);
