/* What /proc says of one thread. It uses no static buffer, so tracers may call it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct thread_status {
    char text[16384];
};

/* Empty for a thread that has gone. */
void thread_status_read(struct thread_status *status, int tid);

/* The number after a label such as "\nTgid:", or 0. */
uint64_t thread_status_number(const struct thread_status *status, const char *label, unsigned base);

/* Where the thread runs or last ran; 0 if it has gone. */
int thread_status_cpu(int tid);

/* Neither running, nor waiting for a CPU or for its tracer. */
bool thread_status_is_asleep(const struct thread_status *status);

/* A signal that reaches the thread at once, and does nothing if a killed tracer lets it through;
 * or 0. */
int thread_status_harmless_signal(const struct thread_status *status);
