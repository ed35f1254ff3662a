/* The processes whose samples are wanted, where the kernel does not keep to them by itself. */
#pragma once

#include <stdbool.h>

/* From now on, the records of other processes are dropped. */
void followed_start_filtering(void);
bool followed_filters(void);

bool followed_has(int pid);
void followed_set(int pid, bool is_followed);

/* Follows a process that is somebody else's child, even if its birth is still to be read. */
void followed_adopt(int pid);

/* Children share their parent's lot. True if this one is newly followed. */
bool followed_note_fork(int pid, int parent_pid);

/* Call when the rings have been read: an id that is born again is another process. */
void followed_settle(void);
