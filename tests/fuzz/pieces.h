/* Frames and messages as the fuzzers take them: each is a mark, a byte for its type, and its body.
 * With no lengths or checksums to keep right, most changes get through to what reads the body. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "host/base/bytes.h"

#define PIECE_MARK "\xfe~\xfd"

/* A piece of this type stands for its body alone, with no header. */
enum { PIECE_BARE = 0 };

/* The programs that a capture's part may name by its third number, in place of holding one. */
static const char *const piece_programs[] = {"spmv.mic", "knc-indices", "indices", "gcc.so"};

static inline void piece_write(FILE *out, uint8_t type, const void *body, size_t size)
{
    fprintf(out, PIECE_MARK "%c", type);
    if (size)
        fwrite(body, 1, size, out);
}

static inline bool piece_next(struct cursor *rest, uint8_t *type, struct cursor *body)
{
    const size_t mark_size = strlen(PIECE_MARK);
    if (cursor_left(rest) <= mark_size)
        return false;
    *type = rest->at[mark_size];
    rest->at += mark_size + 1;
    const uint8_t *end = memmem(rest->at, cursor_left(rest), PIECE_MARK, mark_size) ?: rest->end;
    *body = cursor_over(rest->at, end - rest->at);
    rest->at = end;
    return true;
}
