/* The libraries that a card's program needs from the host. */
#pragma once

#include "host/record/target.h"

/* Their local paths, each ending in the name that the loader asks for. `card_path` is the
 * LD_LIBRARY_PATH that the program will have. Fails, naming them all, if some are in neither place.
 */
GPtrArray *libraries_to_copy(struct target *target, const char *program, const char *card_path,
                             GError **error);
