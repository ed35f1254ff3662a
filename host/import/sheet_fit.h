/* Fits the addresses of a table to the instructions of a binary. */
#pragma once

#include "host/binary/image.h"
#include "host/import/sheet.h"

/* Gives each row's offset in `bytes`, which `image` was opened from; free the result with g_free.
 * An error calls them `path`. Where the addresses are not read as they stand, the run gets a
 * notice. */
uint64_t *sheet_fit(const struct sheet *sheet, struct image *image, GBytes *bytes, const char *path,
                    struct run *run, GError **error);
