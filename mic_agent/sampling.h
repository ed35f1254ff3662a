/* Puts counters and rings on the tasks or CPUs of a recording, and takes them off again. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* Opens all, and starts what does not wait for the exec of `command`. May lower ring_pages. */
bool sampling_start(struct wire_start *settings, int command, int epoll_fd,
                    struct wire_failed *failure);

/* Where threads have counters of their own. Returns 0 or an errno. */
int sampling_add_thread(int tid);

/* Whether that has been tried, and, for an id that is given out again, that it has not. */
bool sampling_has_met(int tid);
void sampling_forget(int tid);

void sampling_note_exit(int tid);

/* Sends what the rings hold, and the totals of threads that have ended. */
void sampling_drain(void);

/* Sends what each counter has counted since it was last read. */
void sampling_read(void);

void sampling_pass_turn(void);

/* Stops the counters, and sends their last samples and their totals. */
void sampling_stop(void);
