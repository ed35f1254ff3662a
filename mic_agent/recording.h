/* One recording, from opening the counters to their final totals. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* Starts the planned counters and the prepared command, if any. Answers the host either way. */
void recording_start(const struct wire_start *start, char **environment);

/* Samples an offload process, or leaves it alone. */
void recording_judge(const struct wire_verdict *verdict);

/* Readable when a ring may be filling; negative while nothing is being recorded. */
int recording_fd(void);

/* Milliseconds until recording_advance is due, or -1. */
int recording_timeout_ms(void);

/* Drains the rings if they need it, passes the turn on, and notices an attached process's end. */
void recording_advance(bool was_woken);

enum { RECORDING_OTHERS = 2 };

/* On the host's own machine, waits and advances, which is cheaper without poll. False if poll is
 * needed after all, as when one of `others`, which must always be the same, has input. */
bool recording_rest(const int others[RECORDING_OTHERS]);

/* Stops the counters, and sends the last samples, the totals and the command's wait status. */
void recording_finish(int wait_status);
