/* The extents of functions, from the unwind tables that even a stripped file keeps. */
#pragma once

#include "host/binary/elf_file.h"

/* One range for each entry of .eh_frame, in the file's order. The caller frees the array. */
GArray *unwind_ranges(const struct elf_file *file);
