/* The libraries that a card's program needs from the host. */
#pragma once

#include "host/record/target.h"

/* Their local paths, each ending in the name that the loader asks for. `copies` are k1om files that
 * go to the card anyway, and `card_path` is the LD_LIBRARY_PATH that the command will have. Fails,
 * naming them all, if some that `program` needs are in neither place. It may be NULL. */
GPtrArray *libraries_to_copy(struct target *target, const char *program, char *const *copies,
                             const char *card_path, GError **error);
