/* Where a core that runs in order stalls after a load has missed: at the first use of its value. */
#pragma once

#include "host/binary/code.h"

enum { READER_REACH = 64, READER_LIMIT = 8 };

struct readers {
    unsigned count;
    struct reader {
        uint32_t index;
        float chance;
    } list[READER_LIMIT];
    float chance_of_none; /* the value is overwritten, or not used within reach */
};

/* The registers that an instruction fills from memory. */
uint64_t readers_loaded_registers(const struct insn *insn);

struct readers readers_of(const struct code *code, uint32_t load);
