/* Divides all the code of a file into functions. */
#pragma once

#include "host/binary/debug_info.h"
#include "host/binary/symbols.h"

struct function_record {
    struct function function;
    const char *symbol; /* NULL if it has none */
    bool is_stub;
    char *name; /* filled in on first use; the record owns it */
};

struct functions;

/* Borrows its arguments. `debug` may be NULL. */
struct functions *functions_read(const struct elf_file *binary, enum isa isa,
                                 const struct elf_file *debug, struct debug_info *debug_info);
void functions_free(struct functions *functions);

/* NULL outside the code. */
struct function_record *functions_find(struct functions *functions, uint64_t address);
