/* The link to the host. It has a speed in virtual time, and the real host is never too slow. */
#pragma once

#include "tests/card_kernel/descriptors.h"

/* Writes to a real descriptor. The one that gets the agent's greeting is the link from then on. */
long link_write(struct descriptor *descriptor, const void *bytes, size_t size);

bool link_has_room(void);
