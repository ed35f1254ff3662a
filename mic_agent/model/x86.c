#include "mic_agent/model/x86.h"

#include <stdbool.h>

enum { LONGEST_INSTRUCTION = 15, ESCAPE = 0x0f, EVEX = 0x62, VEX_LONG = 0xc4, VEX_SHORT = 0xc5 };

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte >= 0x64 && byte <= 0x67) ||
           byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
}

/* The instructions on mask registers have a VEX prefix. */
static bool is_mask_opcode(unsigned map, uint8_t opcode)
{
    if (map == 3)
        return (opcode & 0xfc) == 0x30;
    return map == 1 && ((opcode & 0xf0) == 0x40 || (opcode & 0xf0) == 0x90);
}

static enum x86_class classify_escaped(const uint8_t *code)
{
    if (code[0] == 0x0b)
        return X86_TRAP;
    if ((code[0] != 0x0d && code[0] != 0x18) || code[1] >= 0xc0)
        return X86_OTHER;

    /* 0F 0D has prefetch and prefetchw; 0F 18 has prefetchnta, then t0, t1 and t2. */
    unsigned hint = code[1] >> 3 & 7;
    return hint < 2 ? X86_PREFETCH_L1 : hint < 4 && code[0] == 0x18 ? X86_PREFETCH_L2 : X86_OTHER;
}

enum x86_class x86_classify(const uint8_t *code)
{
    for (unsigned length = 1; length < LONGEST_INSTRUCTION && is_prefix(*code); length++)
        code++;
    if (code[0] == ESCAPE)
        return classify_escaped(code + 1);
    if (code[0] == EVEX || (code[0] == VEX_SHORT && is_mask_opcode(1, code[2])) ||
        (code[0] == VEX_LONG && is_mask_opcode(code[1] & 0x1f, code[3])))
        return X86_AVX512;
    return X86_OTHER;
}
