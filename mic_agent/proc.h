/* What /proc says of processes that were running before the recording. */
#pragma once

#include <stdbool.h>

enum { PROC_ID_LIMIT = 1 << 22 }; /* the kernel's own limit on ids */

/* Fills `tids`, which has room for PROC_ID_LIMIT. Returns their number, or -errno. */
int proc_list_threads(int pid, int *tids);

/* The process that a thread belongs to. */
int proc_process_of(int tid);

/* Tells the host of a process's threads and executable mappings. */
void proc_report_process(int pid);
void proc_report_all(void);

/* The card's kernel never signals the end of a process on its counters. */
bool proc_has_ended(int pid);
