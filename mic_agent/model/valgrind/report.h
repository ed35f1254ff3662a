/* Tells the agent what happens. It waits for the agent, so nothing is lost. */
#pragma once

#include "mic_agent/model/valgrind/runner.h"

void report_start(int socket);

/* The machine's on_sample. */
void report_sample(struct strand *strand, unsigned probe, uint64_t address);

/* A thread's samples and counts since the last time. */
void report_progress(struct runner *runner);

/* The progress of all, ten times a second. */
void report_now_and_then(void);

/* Everything that is pending, the index statistics too. */
void report_all(void);

void report_birth(const struct runner *runner, int parent_pid);
void report_death(struct runner *runner);
void report_name(int tid, const char *name, bool is_exec);
void report_code(Addr start, SizeT size);

/* It is about a file, or with no path about the instruction at `address`. */
void report_obstacle(enum wire_obstacle_kind kind, uint64_t address, const char *path);
