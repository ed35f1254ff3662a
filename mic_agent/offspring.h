/* All that a command has started, so that none of it is left running when a recording breaks. */
#pragma once

/* From now on the agent inherits its descendants' orphans, where the kernel can (Linux 3.4). */
void offspring_adopt(void);

/* Reaps those that have ended, but never the command. */
void offspring_reap(int command);

/* SIGTERM, and SIGKILL after two seconds, to the descendants of a process and to the members of a
 * session. Either may be 0. The caller is spared. */
void offspring_end(int ancestor, int session);
