/* The inside of an image, for this folder only. */
#pragma once

#include "host/binary/debug_info.h"
#include "host/binary/functions.h"

struct image {
    struct elf_file *binary;
    struct elf_file *debug, *supplement; /* may be NULL */
    struct debug_info *debug_info;
    struct functions *functions; /* NULL until first use */
};
