/* Holds on to mapped files, and sends files to the host. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* How many files may be kept open. */
void files_set_descriptors(long count);

/* Opens the file behind a mapping, so that it can be sent even after it has been deleted or
 * replaced, and tells the host of the mapping. */
void files_report_map(struct wire_map *map, const char *path);

/* Starts a transfer. A small file that is asked for plainly is queued whole, at once. */
void files_fetch(const struct wire_fetch *fetch, const char *path);

bool files_may_send(void);
void files_send_chunk(void);
void files_note_taken(void);
void files_note_returned(void);

/* No more samples will come, so files may fill the link. */
void files_stop_pacing(void);
