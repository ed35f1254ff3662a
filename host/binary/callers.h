/* Finds who calls a function, without decoding the whole image. */
#pragma once

#include "host/binary/image.h"

/* The functions that may call or jump to the start of one of `callees`, in address order; decoding
 * them tells for sure. A callee with more than `most` such places adds none. The caller frees it.
 */
GPtrArray *callers_find(struct image *image, const GPtrArray *callees, unsigned most);

/* False only if the function is not in the flattened ranges, and cannot call or jump into them. It
 * decodes nothing. Thread-safe. */
bool callers_may_include(const struct image *image, const struct function *function,
                         const GArray *targets);
