/* Threads that spin. They wait until the store that ends the wait has been replayed, and those that
 * pause as they spin are not run meanwhile, which could take for ever with 243 of them. */
#pragma once

#include "mic_agent/model/timeline.h"
#include "mic_agent/model/valgrind/runner.h"

/* After a turn, and before it is replayed: notes whose wait it ends, and whether it begins or
 * ends with one. */
void spins_review_turn(struct runner *runner, struct timeline *timeline);

/* For a thread whose trace has run out: wakes those that waited for this much of it. Returns
 * whether more of the trace has been let through. */
bool spins_pass_write(struct runner *writer, struct timeline *timeline);

/* For a thread that is due to run: takes it off the timeline if it would only spin. */
bool spins_hold(struct runner *runner, struct timeline *timeline);

/* Lets those go on that have waited long, or one if nothing else can run. */
void spins_wake_overdue(struct timeline *timeline);

/* For memory that can no longer be read. */
void spins_forget(Addr start, SizeT size, struct timeline *timeline);
