/* Whether a value that a function put on its stack is still there. */
#pragma once

#include "host/binary/operation.h"

struct stack_frame {
    const struct image *image;
    bool has_frame_pointer;
    bool is_exposed; /* its address is taken, so any store or call may change it */
};

enum effect { EFFECT_NONE, EFFECT_DEFINES, EFFECT_SPOILS };

struct stack_frame stack_frame_of(const struct image *image, const struct code *code);

bool stack_frame_is_base(const struct stack_frame *frame, int reg);

/* What an instruction does to the `size` bytes at `offset` from `base`. */
enum effect stack_frame_effect(const struct stack_frame *frame, const struct insn *insn, int base,
                               int64_t offset, unsigned size);
