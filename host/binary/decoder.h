/* Decodes single instructions. */
#pragma once

#include "host/binary/forms.h"

/* What an instruction can be to a site or to the flow graph, beyond what struct insn says. */
enum role {
    ROLE_NONE,
    ROLE_FILLER,      /* NOP or INT3 */
    ROLE_INDEXED,     /* a gather, a scatter, or a prefetch of one, other than a hint */
    ROLE_HINT,        /* KNC's prefetch ahead of a gather or scatter, which leaves the mask */
    ROLE_MASK_EXIT,   /* jkzd */
    ROLE_MASK_REPEAT, /* jknzd */
};

/* For decoder_decode: the slow way, which remembers what it finds. */
struct form decoder_learn(enum isa isa, struct span bytes);

/* Bytes that do not decode give one byte of FLOW_STOP. `site` and `block` are left 0. Thread-safe.
 */
static inline enum role decoder_decode(enum isa isa, struct span bytes, uint64_t address,
                                       struct insn *insn)
{
    const struct form *form = forms_find(isa, bytes);
    struct form learnt;
    if (G_UNLIKELY(!form || form->insn.length > bytes.size)) {
        learnt = decoder_learn(isa, bytes);
        form = &learnt;
    }
    uint64_t named = address_field_read(form->named_address, bytes, address + form->insn.length);
    *insn = form->insn;
    insn->address = address;
    insn->named_distance = (int64_t)(named - address);
    return form->role;
}

/* Free with g_free. */
char *decoder_format(enum isa isa, struct span bytes, uint64_t address);
