/* Makes one site of each KNC gather, scatter or gather-prefetch loop. */
#pragma once

#include "host/binary/listing.h"

/* Points `site` of every instruction in such a loop at the loop's first gather or scatter. */
void knc_loops_merge(struct listing *listing);
