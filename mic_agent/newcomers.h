/* Looks out for new threads and processes that no counter is inherited by. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

enum { NEWCOMERS_LOOK_MS = 5 };

/* Only what is born after this is found. */
void newcomers_start(const struct wire_start *start);
bool newcomers_are_sought(void);

/* A sampled thread has made this one. */
void newcomers_expect(int tid);

/* Opens counters on the new threads of followed processes, and asks the host about new offload
 * processes. */
void newcomers_look(void);

/* True for a while after a question, during which that process's records should stay unread. */
bool newcomers_await_verdict(void);
void newcomers_judge(const struct wire_verdict *verdict);
