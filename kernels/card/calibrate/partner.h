/* A thread on another core, which leaves lines modified in that core's cache. */
#pragma once

#include "kernels/card/calibrate/exercise.h"

/* The partner's whole life. While `stays_awake`, both threads spin for a moment before they sleep,
 * since a core that falls asleep may empty its cache. */
void partner_serve(bool stays_awake);

/* Returns when the partner has written every line. NULL dismisses it. */
void partner_ask(const struct exercise *exercise);
