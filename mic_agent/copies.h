/* Files and folders that the host puts on the target, and that go again unless they have changed.
 */
#pragma once

#include <stddef.h>

/* Never replaces anything. These return 0 or an errno; an append's shows at the close. */
int copies_create(unsigned mode, const char *path);
void copies_append(const void *bytes, size_t size);
int copies_close(void);

/* Takes over those of an agent that was killed, from its journal. */
void copies_recall(void);

/* Returns how many stay, because the command wrote to them. */
int copies_remove(void);
