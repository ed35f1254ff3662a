/* Goes before each source of the fuzzers' build. Some keys are addresses, so the turns of this
 * function's loop would send a fuzzer on another course each time. */
#pragma once

#include <stdint.h>

struct numbering;
static inline __attribute__((noinline, no_sanitize("coverage"))) uint32_t *
numbering_slot(const struct numbering *numbering, uint64_t key);
