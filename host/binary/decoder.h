/* Decodes single instructions. */
#pragma once

#include "host/binary/code.h"
#include "host/binary/span.h"

/* What an instruction can be to a site or to the flow graph, beyond what struct insn says. */
enum role {
    ROLE_NONE,
    ROLE_FILLER,      /* NOP or INT3 */
    ROLE_INDEXED,     /* a gather, a scatter, or a prefetch of one, other than a hint */
    ROLE_HINT,        /* KNC's prefetch ahead of a gather or scatter, which leaves the mask */
    ROLE_MASK_EXIT,   /* jkzd */
    ROLE_MASK_REPEAT, /* jknzd */
};

/* Bytes that do not decode give one byte of FLOW_STOP. `site` is left 0. Thread-safe. */
enum role decoder_decode(enum isa isa, struct span bytes, uint64_t address, struct insn *insn);

/* Free with g_free. */
char *decoder_format(enum isa isa, struct span bytes, uint64_t address);
