/* What the offload daemon tells of the processes that it starts. */
#pragma once

/* The host's process that this one works for, or 0: none, or not known until it has run exec. */
int offload_source_of(int pid);

/* If the path is one of the daemon's copies, sends the table of where they came from. */
void offload_report_origins(const char *path);
