/* Searches all the code of a file for patterns of bytes, on several threads. */
#pragma once

#include "host/binary/elf_file.h"

struct slice_search {
    /* Adds what it finds in bytes that start at `address`. */
    void (*search)(struct span bytes, uint64_t address, GArray *found, const void *context);
    const void *context;
    size_t found_size;
    size_t pattern_size; /* of the longest; a shorter one may be found twice where slices overlap */
};

/* An array of all that was found, slice after slice. */
GArray *slices_search(const struct elf_file *file, const struct slice_search *search);
