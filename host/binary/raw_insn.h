/* An instruction as Zydis gives it, for this folder only. */
#pragma once

#include <Zydis/Zydis.h>

#include "host/binary/code.h"
#include "host/binary/span.h"

struct raw_insn {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool raw_decode(enum isa isa, struct span bytes, struct raw_insn *raw);
bool raw_insn_of(const struct image *image, const struct insn *insn, struct raw_insn *raw);

/* Its position in a register set, or NO_REGISTER. */
int raw_register(ZydisRegister name);

/* `patterns` are globs between spaces. */
bool raw_mnemonic_fits(ZydisMnemonic mnemonic, const char *patterns);

static inline bool raw_mnemonic_starts(const struct raw_insn *raw, const char *prefix)
{
    return g_str_has_prefix(ZydisMnemonicGetString(raw->decoded.mnemonic), prefix);
}
