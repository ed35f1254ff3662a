/* The work of a process's main thread in functions that no other thread ran, such as its set-up. */
#pragma once

#include "host/profile/profile.h"

/* What the filters keep of it. Nothing is serial unless the other threads did work too. `threads`
 * holds a struct load for each of the process's sampled threads. */
struct tally serial_work(const struct profile *profile, int32_t pid, const GArray *threads);
