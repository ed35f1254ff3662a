/* Writes the Callgrind format, version 1, as Valgrind's manual specifies it. */
#pragma once

#include <stdio.h>

#include "host/views/itemised.h"

void render_callgrind(const struct itemised *itemised, FILE *out);
