/* Turns a table into a capture that holds sums in the place of samples. */
#pragma once

#include "host/capture/capture.h"
#include "host/import/sheet.h"

/* `binary` is the path of the program. Where the table has more events than a capture can hold,
 * `wanted` is among those kept; it may be NULL. */
struct capture *sheet_capture(const struct sheet *sheet, const char *binary, const char *wanted,
                              GError **error);
