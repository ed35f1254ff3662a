#include "mic_agent/model/memory.h"

#include <glib.h>

void *model_allocate(size_t size)
{
    return g_aligned_alloc0(1, size, 64);
}

void model_free(void *memory)
{
    g_aligned_free(memory);
}
