/* For `record --live`: a thread that reads the capture behind the recorder, and hands each glance
 * at it to the footer. The recorder never waits for it. */
#pragma once

#include "host/cli/footer.h"

struct live;

/* Borrows the capture's descriptor, and the footer. */
struct live *live_new(int fd, struct footer *footer);

/* Waits for a glance that is under way. */
void live_free(struct live *live);

/* So much of the capture has been written. */
void live_advance(struct live *live, size_t size);
