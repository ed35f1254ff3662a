/* Instructions that differ only in their displacement and immediates share a form. A large program
 * has millions of instructions but few forms, so each form is decoded once and then looked up. */
#pragma once

#include "host/binary/code.h"
#include "host/binary/span.h"

/* Where an instruction spells out an address, as a signed number. */
struct address_field {
    uint8_t offset, size; /* in bytes; a size of 0 if there is no such field */
    bool is_relative;     /* to the instruction's end */
    bool is_32_bit;
};

struct form {
    struct insn insn; /* without its addresses */
    uint8_t role;
    struct address_field named_address;
};

/* The form that was remembered for the start of these bytes, or NULL. It may be longer than they
 * are. All these functions are thread-safe. */
const struct form *forms_find(enum isa isa, struct span bytes);

/* `head` is the instruction's first bytes, which must decide all of the form. Does nothing once a
 * few megabytes are in use. */
void forms_remember(enum isa isa, struct span head, const struct form *form);

/* A copy that lasts as long as the process. Equal sets share one. */
const struct register_sets *forms_keep_registers(const struct register_sets *sets);
