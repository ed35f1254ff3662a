/* What /proc says of the processes on the target. */
#pragma once

#include <stdbool.h>

enum { PROC_ID_LIMIT = 1 << 22 }; /* the kernel's own limit on ids */

/* In the order of their birth, and valid until the next call. `count` may be -errno. */
const int *proc_list_threads(int pid, int *count);

/* The same into room for PROC_ID_LIMIT, for tasks that share the agent's memory. */
int proc_read_threads(int pid, int *tids);

/* The process that a thread belongs to, and that one's parent; zeroes if there is no such thread.
 */
struct proc_family {
    int pid, parent_pid;
};
struct proc_family proc_family_of(int tid);

/* The id that the kernel gave out last, and the one at which it starts over. */
int proc_latest_id(void);
int proc_id_limit(void);

/* A process of that name, or 0. */
int proc_find(const char *name);

/* Ends with 0, and lasts until the next call. */
const int *proc_list_processes(void);

void proc_report_name(int pid, int tid);

/* From now on the next three report no mappings. */
void proc_omit_maps(void);

/* False if the thread has no memory map, as when the main thread has exited before the others. */
bool proc_report_maps(int pid, int tid);

/* Tells the host of a process's threads and executable mappings. */
void proc_report_process(int pid);
void proc_report_all(void);

/* The card's kernel never signals the end of a process on its counters. */
bool proc_has_ended(int pid);
