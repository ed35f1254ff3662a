/* The few parts of a C library that the agent needs. The compiler also calls them by itself. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
size_t strlen(const char *text);

int main(int argc, char **argv, char **environment);

static inline uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}
