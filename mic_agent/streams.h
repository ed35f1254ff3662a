/* Relays the command's standard streams over a link that took the agent's own. */
#pragma once

#include <linux/poll.h>
#include <stdbool.h>
#include <stddef.h>

#include "mic_agent/wire.h"

enum { STREAM_COUNT = 3 };

void streams_relay(void);
bool streams_are_relayed(void);

/* Before the fork. Returns 0 or -errno. */
long streams_open(const uint16_t outlets[2]);

/* After the fork: in the child, and in the agent. */
void streams_connect_command(void);
void streams_leave_to_command(void);

void streams_watch(struct pollfd ready[STREAM_COUNT]);
void streams_serve(const struct pollfd ready[STREAM_COUNT]);

/* From the host: input, which ends with none, and word of the output that it has written. */
void streams_take_input(const void *bytes, size_t size);
void streams_note_taken(const struct wire_taken *taken);

/* Sends what the command has written, whether or not the host is ready for it. */
void streams_finish(void);
