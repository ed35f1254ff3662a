/* The second half of the instrumentation, which turns marks into stores to the trace. The code
 * calls nothing: it writes one word for each segment and one for each access. */
#pragma once

#include "mic_agent/model/valgrind/core.h"

/* A block checks for room only as it starts, and then writes at most this much. */
enum { BLOCK_WORD_LIMIT = 2048 };

IRSB *instrument_block(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                       const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                       IRType host_word);
