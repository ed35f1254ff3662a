/* Instructions that differ only in their displacement and immediates share a form. A large program
 * has millions of instructions but few forms, so each form is decoded once and then looked up. */
#pragma once

#include <stdatomic.h>

#include "host/binary/code.h"
#include "host/binary/span.h"

/* Where an instruction spells out an address, as a signed number. */
struct address_field {
    uint8_t offset, size; /* in bytes; a size of 0 if there is no such field */
    bool is_relative;     /* to the instruction's end */
    bool is_32_bit;
};

/* `bytes` start with the instruction, and `end` is the address after it. Half of all instructions
 * have no such field, so nothing here branches on that. */
static inline uint64_t address_field_read(struct address_field field, struct span bytes,
                                          uint64_t end)
{
    uint64_t word = 0;
    if (G_LIKELY(bytes.size >= field.offset + sizeof word))
        memcpy(&word, bytes.data + field.offset, sizeof word);
    else
        memcpy(&word, bytes.data + field.offset, field.size);
    unsigned unused = (64 - 8 * field.size) % 64;
    uint64_t value = (uint64_t)((int64_t)(word << unused) >> unused) & -(uint64_t)(field.size > 0);
    value += end & -(uint64_t)field.is_relative;
    return value & UINT64_MAX >> 32 * field.is_32_bit;
}

struct form {
    struct insn insn; /* without its addresses */
    uint8_t role;
    struct address_field named_address;
};

enum { FORM_NODE_LIMIT = 1 << 14, FORM_LIMIT = (1 << 16) - FORM_NODE_LIMIT };

/* A tree with a level for each byte of the head. No head is the start of another, since a decoder
 * can tell where one ends. It only grows, so readers take no lock. */
extern struct form_tree {
    /* Each is 0, a node's number, or FORM_NODE_LIMIT plus a form's. The first nodes are the roots.
     */
    _Atomic uint16_t links[FORM_NODE_LIMIT][UINT8_MAX + 1];
    struct form forms[FORM_LIMIT];
} form_tree;

/* The form that was remembered for the start of these bytes, or NULL. It may be longer than they
 * are. All these functions are thread-safe. */
static inline const struct form *forms_find(enum isa isa, struct span bytes)
{
    unsigned link = isa;
    for (size_t i = 0; i < bytes.size; i++) {
        link = atomic_load_explicit(&form_tree.links[link][bytes.data[i]], memory_order_acquire);
        if (link >= FORM_NODE_LIMIT)
            return &form_tree.forms[link - FORM_NODE_LIMIT];
        if (!link)
            break;
    }
    return NULL;
}

/* `head` is the instruction's first bytes, which must decide all of the form. Does nothing once a
 * few megabytes are in use. */
void forms_remember(enum isa isa, struct span head, const struct form *form);
