/* Which thread runs next.
 *
 * In its turn a thread runs ahead and fills its trace. The timeline then replays all traces side by
 * side until one runs out, and that thread has the next turn. A system call or an atomic
 * instruction first ends the turn, so that it takes effect when the timeline has come to it. */
#pragma once

#include "mic_agent/model/valgrind/runner.h"

/* The thread whose turn it is. */
extern struct runner *running;

void turns_start(struct model_session *shared);

/* Model time, in ns. */
uint64_t turns_now(void);

/* See baton.h. */
void turns_dispatch(void);

/* Each returns whether the turn has ended, and the instruction has to come again. */
bool turns_wait_at_atomic(void);
bool turns_wait_at_call(void);

/* Ends the turn, and the thread's share of the timeline's window. */
void turns_stand_back(void);

/* So many of the threads asleep on the futex are on their way back, and time waits for them. */
void turns_expect(const uint32_t *futex, unsigned count);

/* The thread has made a pause or a sched_yield. */
void turns_note_pause(void);

/* Replays the rest of the turn at once. */
void turns_settle(void);

/* Memory of the program's has gone. */
void turns_note_unmapping(Addr start, SizeT size);

/* Reports what there is, and ends the process. */
_Noreturn void turns_give_up(void);
