/* The few x86-64 instructions that the model must tell from their bytes. */
#pragma once

#include <stdint.h>

enum x86_class {
    X86_OTHER,
    X86_PREFETCH_L1,
    X86_PREFETCH_L2,
    X86_TRAP,   /* ud2, which is meant to raise SIGILL */
    X86_AVX512, /* or one of KNC's vector instructions, which begin alike */
};

/* Reads no further than the instruction goes. */
enum x86_class x86_classify(const uint8_t *code);
