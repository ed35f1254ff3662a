/* Divides all the code of a file into functions. */
#pragma once

#include "host/binary/symbols.h"

struct function_record {
    struct function function;    /* first, so that it leads back to the record */
    const struct symbol *symbol; /* NULL if it has none */
    uint64_t entry;              /* its start, unless it is a later piece of a function or region */
    unsigned region;             /* counts from 1 the OpenMP regions inside `symbol`; else 0 */
    char *name;                  /* filled in on first use; the record owns it */
    struct code *code;           /* likewise */
};

struct functions;

/* Borrows its arguments. `debug` may be NULL. */
struct functions *functions_read(const struct elf_file *binary, const struct elf_file *debug);
void functions_free(struct functions *functions);

/* NULL outside the code. Thread-safe. */
struct function_record *functions_find(struct functions *functions, uint64_t address);
