/* Finds the files that hold an image's debug information. The bytes are not trusted. */
#pragma once

#include "host/binary/image.h"

/* The GNU build id as lower-case hex, or NULL. Free with g_free. */
char *debug_build_id(GBytes *elf);

/* Where `part` may be, best first, given the parts before it and the binary's absolute path.
 * Empty when the image needs no such part. Free with g_strfreev. */
char **debug_candidates(GBytes *const parts[IMAGE_PART_COUNT], enum image_part part,
                        const char *binary_path);

/* Whether a candidate really is that part, by build id or checksum. */
bool debug_matches(GBytes *const parts[IMAGE_PART_COUNT], enum image_part part, GBytes *candidate);

/* Opens a binary on this machine with whatever debug files belong to it.
 * An error begins with the path. */
struct image *image_open_path(const char *path, GError **error);

/* The same, given the bytes of the file at `path` or of the card image inside it. */
struct image *image_open_bytes(GBytes *binary, const char *path, GError **error);
