/* What a program or library asks of the dynamic loader. The bytes are not trusted. */
#pragma once

#include "host/binary/image.h"

struct needs {
    char *loader;     /* NULL for a static program or a library */
    char **libraries; /* their names */
    char **folders;   /* its own search path */
};

/* NULL unless the path leads to a k1om ELF file. */
struct needs *needs_of_card_file(const char *path);
void needs_free(struct needs *needs);
DEFINE_AUTO(needs)
