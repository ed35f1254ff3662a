/* The model has no C library. Whatever links it supplies these. */
#pragma once

#include <stddef.h>

/* Zeroed, and aligned to a cache line. It does not fail. */
void *model_allocate(size_t size);
void model_free(void *memory);
