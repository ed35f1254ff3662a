#include "host/binary/shuffles.h"

/* A pick from the second source has SECOND added. */
enum { SECOND = LANES_WORDS, NO_SHUFFLE = 2 * SECOND, GROUP = 4 };

/* Within each group of four elements, two bits of the pattern choose one. */
static unsigned pick_of_four(unsigned word, unsigned element_words, unsigned pattern)
{
    unsigned element = word / element_words;
    unsigned chosen = element - element % GROUP + (pattern >> 2 * (element % GROUP) & 3);
    return chosen * element_words + word % element_words;
}

void shuffles_spread(const struct raw_insn *raw, struct operand *source)
{
    static const uint8_t patterns[ZYDIS_SWIZZLE_MODE_MAX_VALUE + 1] = {
        [ZYDIS_SWIZZLE_MODE_CDAB] = 0xb1, [ZYDIS_SWIZZLE_MODE_BADC] = 0x4e,
        [ZYDIS_SWIZZLE_MODE_DACB] = 0xc9, [ZYDIS_SWIZZLE_MODE_AAAA] = 0x00,
        [ZYDIS_SWIZZLE_MODE_BBBB] = 0x55, [ZYDIS_SWIZZLE_MODE_CCCC] = 0xaa,
        [ZYDIS_SWIZZLE_MODE_DDDD] = 0xff};
    const ZydisDecodedInstructionAvx *avx = &raw->decoded.avx;
    unsigned words = source->size / LANES_WORD_SIZE;
    if (raw_mnemonic_starts(raw, "vpbroadcast") || raw_mnemonic_starts(raw, "vbroadcast")) {
        /* Of a register, these take the first element, whatever size Zydis gives it. */
        if (source->kind == OPERAND_REGISTER)
            words = raw_mnemonic_fits(raw->decoded.mnemonic, "*q *sd *x2") ? 2 : 1;
    } else if (!avx->broadcast.mode) {
        words = 0;
    }
    for (unsigned word = 0; word < LANES_WORDS; word++) {
        if (words)
            source->picks[word] = word % words;
        else if (avx->swizzle.mode > ZYDIS_SWIZZLE_MODE_DCBA)
            source->picks[word] =
                pick_of_four(word, 1 + raw->decoded.raw.mvex.W, patterns[avx->swizzle.mode]);
    }
}

struct layout {
    unsigned control;       /* the immediate */
    unsigned words;         /* of the target */
    unsigned first, second; /* words of the sources */
};

static unsigned pick_halves(unsigned word, struct layout layout)
{
    unsigned choice = layout.control >> 4 * (word / GROUP);
    return choice & 8 ? LANES_NO_PICK
                      : (choice & 2 ? SECOND : 0) + (choice & 1) * GROUP + word % GROUP;
}

static unsigned pick_quarters(unsigned word, struct layout layout)
{
    unsigned groups = layout.words / GROUP, bits = groups / 2;
    unsigned chosen = (layout.control >> bits * (word / GROUP)) % groups;
    return (word < layout.words / 2 ? 0 : SECOND) + chosen * GROUP + word % GROUP;
}

static unsigned pick_insertion(unsigned word, struct layout layout)
{
    unsigned part = layout.control % (layout.words / layout.second);
    return word / layout.second == part ? SECOND + word % layout.second : word;
}

static unsigned pick_of(const struct raw_insn *raw, unsigned word, struct layout layout)
{
    unsigned control = layout.control, shifted = word + control % layout.words;
    switch (raw->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_VPSHUFD:
    case ZYDIS_MNEMONIC_VPERMILPS:
        return pick_of_four(word, 1, control);
    case ZYDIS_MNEMONIC_VPERMQ:
    case ZYDIS_MNEMONIC_VPERMPD:
        return pick_of_four(word, 2, control);
    case ZYDIS_MNEMONIC_VPERMF32X4:
        return pick_of_four(word, GROUP, control);
    case ZYDIS_MNEMONIC_VPERM2I128:
    case ZYDIS_MNEMONIC_VPERM2F128:
        return pick_halves(word, layout);
    case ZYDIS_MNEMONIC_VPSRLDQ:
        return control % LANES_WORD_SIZE || word % GROUP + control / LANES_WORD_SIZE >= GROUP
                   ? LANES_NO_PICK
                   : word + control / LANES_WORD_SIZE;
    case ZYDIS_MNEMONIC_VALIGND:
        return shifted < layout.words ? SECOND + shifted : shifted - layout.words;
    case ZYDIS_MNEMONIC_VPUNPCKLQDQ:
        return word % GROUP < 2 ? word : SECOND + word - 2;
    case ZYDIS_MNEMONIC_VMOVDDUP:
        return word - word % GROUP + word % 2;
    default:
        if (raw_mnemonic_starts(raw, "vshufi"))
            return pick_quarters(word, layout);
        if (raw_mnemonic_starts(raw, "vinserti") || raw_mnemonic_starts(raw, "vinsertf"))
            return pick_insertion(word, layout);
        if (raw_mnemonic_starts(raw, "vextracti") || raw_mnemonic_starts(raw, "vextractf"))
            return word + control % (layout.first / layout.words) * layout.words;
        return NO_SHUFFLE;
    }
}

bool shuffles_apply(const struct raw_insn *raw, struct operation *operation)
{
    struct operand *sources = operation->sources;
    struct layout layout = {raw->decoded.raw.imm[0].value.u & UINT8_MAX,
                            operation->target.size / LANES_WORD_SIZE,
                            sources[0].size / LANES_WORD_SIZE, sources[1].size / LANES_WORD_SIZE};
    bool is_fixed = raw->decoded.raw.imm[0].size ||
                    raw->decoded.mnemonic == ZYDIS_MNEMONIC_VMOVDDUP ||
                    raw->decoded.mnemonic == ZYDIS_MNEMONIC_VPUNPCKLQDQ;
    if (!is_fixed || layout.words < GROUP || pick_of(raw, 0, layout) == NO_SHUFFLE)
        return false;

    bool is_one = sources[0].kind == OPERAND_REGISTER && sources[1].kind == OPERAND_REGISTER &&
                  sources[0].reg == sources[1].reg;
    uint8_t picks[2][LANES_WORDS];
    memset(picks, LANES_NO_PICK, sizeof picks);
    bool uses[2] = {false, false};
    for (unsigned word = 0; word < layout.words; word++) {
        unsigned pick = pick_of(raw, word, layout), source = pick / SECOND;
        if (pick == LANES_NO_PICK)
            continue;
        picks[source && !is_one][word] = sources[source].picks[pick % SECOND];
        uses[source && !is_one] = true;
    }
    for (int source = 0; source < 2; source++)
        memcpy(sources[source].picks, picks[source], LANES_WORDS);
    operation->kind = uses[0] && uses[1] ? OPERATION_UNITE : OPERATION_MOVE;
    if (!uses[0])
        sources[0] = sources[1];
    if (operation->kind == OPERATION_MOVE)
        sources[1].kind = OPERAND_NONE;
    return true;
}
