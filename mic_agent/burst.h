/* Reads one burst of index vectors from one thread of the program.
 *
 * A breakpoint sends the thread a signal that would do nothing to it, and ptrace turns that signal
 * into a stop at the gather. The thread is never interrupted from outside, and nothing in it is
 * changed. The caller is a task of its own with all signals blocked, and must end right afterwards:
 * its end is what releases a thread that is not stopped. So killing it is as safe as returning.
 */
#pragma once

#include "mic_agent/wire.h"

/* Laid out as the message that it becomes. */
struct burst {
    struct wire_burst head;
    struct wire_vector vectors[WIRE_BURST_LIMIT];
};

void burst_read(struct wire_visit *visit, struct burst *burst);

/* Only finds out whether the visit's thread could be read. */
void burst_rehearse(struct wire_visit *visit, struct burst *burst);
