/* Tries a card's two counters, for what no document says and only a card can show. */
#pragma once

#include "host/doctor/trial.h"

void counters_check(struct bench *bench);
