/* An x86-64 or k1om ELF file: its addresses, functions and source lines.
 *
 * The bytes are not trusted. Nothing here reads the file system. Symbols and debug information are
 * parsed on first use; names and places are not thread-safe, and the rest is. Returned pointers
 * live as long as the image.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/lazy_bytes.h"

/* Limits, well above real use. */
enum {
    IMAGE_SEGMENTS_MAX = 256,           /* a file with more is refused */
    IMAGE_FUNCTION_BYTES_MAX = 1 << 20, /* a longer function comes in pieces of the same name */
    IMAGE_NAME_MAX = 4096,              /* longer symbols are cut, and longer paths unknown */
    IMAGE_DEMANGLED_MAX = 1 << 16,      /* a name that demangles to more bytes stays mangled */
    IMAGE_INFLATION_MAX = 64,           /* DWARF that inflates to more times its file is ignored */
    IMAGE_SCOPE_DEPTH_MAX = 256,        /* DWARF entries that nest deeper are ignored */
    IMAGE_INDIRECT_EDGES_MAX = 1 << 20, /* past this, a function's indirect jumps get no edges */
};

enum isa { ISA_X86_64, ISA_K1OM };

/* The files that make up an image. Only the binary is required. */
enum image_part {
    IMAGE_BINARY,
    IMAGE_DEBUG,      /* a separate debug file */
    IMAGE_SUPPLEMENT, /* debug information that dwz moved to a shared file */
    IMAGE_PART_COUNT
};

/* A stretch of code that is decoded as a whole. Functions never overlap. */
struct function {
    uint64_t start, end;
};

struct source_place {
    const char *file;    /* with its directory, where the compiler noted one; NULL if unknown */
    unsigned line;       /* 0 if unknown */
    const char *inlined; /* the inlined function that holds this line, or NULL */
};

struct image;

/* Takes its own references to the parts. Fails on anything but a linked x86-64 or k1om file, with
 * a message that reads well after "PATH: ". Damage further in only costs information. */
struct image *image_open(GBytes *const parts[IMAGE_PART_COUNT], GError **error);

/* The same. It takes over the parts that it keeps, and leaves NULL in their place. */
struct image *image_open_lazy(struct lazy_bytes *parts[IMAGE_PART_COUNT], GError **error);
void image_free(struct image *image);
DEFINE_AUTO(image)

/* The binary, whole. */
GBytes *image_file(const struct image *image);

/* What its compressed debug sections will take, once they are read. */
uint64_t image_inflated_size(const struct image *image);

enum isa image_isa(const struct image *image);
const char *isa_name(enum isa isa);

/* The ELF virtual address of a file offset. False if no loadable segment holds it. */
bool image_address_of_offset(const struct image *image, uint64_t offset, uint64_t *address);

/* The file's bytes at a virtual address; NULL unless one segment has them all. */
const uint8_t *image_bytes_at(const struct image *image, uint64_t address, size_t size);

/* The function around an address, by symbols, else by unwind tables, else the gap between those.
 * NULL outside the code. */
const struct function *image_function_at(struct image *image, uint64_t address);

/* Demangled, and distinct for each OpenMP region. NULL where the file gives no name. */
const char *image_function_name(struct image *image, const struct function *function);

/* False only if its name does not hold the text. Quicker than making the name. */
bool image_function_may_hold(const struct function *function, const char *text);

/* Where the function, or the OpenMP region, begins. */
struct source_place image_function_place(struct image *image, const struct function *function);

/* The user's line: code inlined from a compiler's or system header gets the line that called it. */
struct source_place image_place_at(struct image *image, uint64_t address);
