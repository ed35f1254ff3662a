#include "host/binary/operation.h"

#include "host/binary/raw_insn.h"
#include "host/binary/shuffles.h"

enum {
    SIGNED = 1,
    SWAPS = 2,         /* takes its sources the other way round */
    SELF_ZEROES = 4,   /* gives zeroes when both sources are one register */
    SELF_ONES = 8,     /* likewise, ones */
    NEEDS_NUMBER = 16, /* its count in a register is one for all lanes, which is not followed */
};

/* The first pattern that fits holds. */
static const struct recipe {
    const char *patterns;
    enum operation_kind kind;
    enum lane_math math;
    unsigned traits;
} recipes[] = {
    {"mov lea movd movq movdq? mov?ps vmovd vmovq vmovdq* vmovap? vmovup? kmov kmov? "
     "vpbroadcastd vpbroadcastq vbroadcast*",
     OPERATION_MOVE},
    {"vpermd vpermps", OPERATION_PERMUTE},
    {"vpaddd vpaddq", OPERATION_MATH, LANES_ADD},
    {"vpsubd vpsubq", OPERATION_MATH, LANES_SUBTRACT},
    {"vpsubrd", OPERATION_MATH, LANES_SUBTRACT, SWAPS},
    {"vpmulld vpmullq", OPERATION_MATH, LANES_MULTIPLY},
    {"vpslld vpsllq", OPERATION_MATH, LANES_SHIFT_LEFT, NEEDS_NUMBER},
    {"vpsrld vpsrlq", OPERATION_MATH, LANES_SHIFT_RIGHT, NEEDS_NUMBER},
    {"vpsrad vpsraq", OPERATION_MATH, LANES_SHIFT_SIGNED, NEEDS_NUMBER},
    {"vpsllvd vpsllvq", OPERATION_MATH, LANES_SHIFT_LEFT},
    {"vpblendd vblendps", OPERATION_MATH, LANES_BLEND_HALVES},
    {"vpand vpandd vpandq", OPERATION_MATH, LANES_AND},
    {"vpor vpord vporq", OPERATION_MATH, LANES_OR},
    {"xor vpxor* vxorp?", OPERATION_MATH, LANES_XOR, SELF_ZEROES},
    {"vpcmpeq? kxnor*", OPERATION_UNKNOWN, .traits = SELF_ONES},
    {"vpmadd231d", OPERATION_MULTIPLY_ADD},
    {"vpmuludq", OPERATION_MULTIPLY_HALVES},
    {"vpmuldq", OPERATION_MULTIPLY_HALVES, .traits = SIGNED},
    {"vpmovsx?d vpmovsx?q", OPERATION_RESIZE, .traits = SIGNED},
    {"vpmovzx?d vpmovzx?q vpmovqd", OPERATION_RESIZE},
    {"*", OPERATION_UNKNOWN},
};

static const struct recipe *recipe_of(ZydisMnemonic mnemonic)
{
    static const struct recipe *known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (g_once_init_enter(&known[mnemonic])) {
        const struct recipe *recipe = recipes;
        while (!raw_mnemonic_fits(mnemonic, recipe->patterns))
            recipe++;
        g_once_init_leave(&known[mnemonic], recipe);
    }
    return known[mnemonic];
}

/* By a letter from the end of the mnemonic. */
static unsigned size_named(const struct raw_insn *raw, unsigned from_end)
{
    static const char letters[] = "bwdq";
    const char *name = ZydisMnemonicGetString(raw->decoded.mnemonic);
    const char *letter = strchr(letters, name[strlen(name) - from_end]);
    return letter ? 1U << (letter - letters) : 0;
}

static void pick_first(struct operand *operand, unsigned bytes)
{
    for (unsigned word = 0; word < LANES_WORDS; word++)
        operand->picks[word] = word * LANES_WORD_SIZE < bytes ? word : LANES_NO_PICK;
}

static struct operand constant(uint64_t number)
{
    struct operand operand = {OPERAND_CONSTANT, NO_REGISTER, number};
    pick_first(&operand, sizeof(uint32_t[LANES_WORDS]));
    return operand;
}

static struct operand operand_of(const ZydisDecodedOperand *raw, const struct insn *insn)
{
    if (raw->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return constant(raw->imm.value.u);
    struct operand operand = {.reg = NO_REGISTER, .size = raw->size / 8};
    pick_first(&operand, operand.size);
    if (raw->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        operand.kind = OPERAND_REGISTER;
        operand.reg = raw_register(raw->reg.value);
    } else if (raw->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        bool is_plain = raw->mem.index == ZYDIS_REGISTER_NONE &&
                        raw->mem.segment != ZYDIS_REGISTER_FS &&
                        raw->mem.segment != ZYDIS_REGISTER_GS;
        operand.kind = is_plain ? OPERAND_MEMORY : OPERAND_INDEXED;
        operand.reg = raw_register(raw->mem.base);
        operand.number = insn_data_address(insn) ?: (uint64_t)raw->mem.disp.value;
    }
    return operand;
}

/* A two-operand form reads its target first. */
static void take_sources(struct operation *operation, const struct raw_insn *raw,
                         const struct insn *insn, bool reads_target)
{
    unsigned count = 0, last_vector = 0;
    for (unsigned i = !reads_target; i < raw->decoded.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &raw->operands[i];
        if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK || count == OPERATION_MASK)
            continue;
        last_vector = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? last_vector : count;
        operation->sources[count++] = operand_of(operand, insn);
    }
    shuffles_spread(raw, &operation->sources[last_vector]);
}

static bool are_alike(const struct operand *a, const struct operand *b)
{
    return a->kind == OPERAND_REGISTER && b->kind == a->kind && a->reg == b->reg &&
           memcmp(a->picks, b->picks, sizeof a->picks) == 0;
}

static void become_constant(struct operation *operation, uint64_t number)
{
    *operation = (struct operation){OPERATION_MOVE, .lane_size = sizeof number,
                                    .target = operation->target, .sources = {constant(number)}};
}

/* The bits that an instruction on masks works on. KNC's have no letter, and 16 bits. */
static uint64_t mask_bits(const struct raw_insn *raw)
{
    return UINT64_MAX >> (64 - 8 * (size_named(raw, 1) ?: 2));
}

static uint64_t ones_of(const struct operation *operation, const struct raw_insn *raw)
{
    const struct operand *source = &operation->sources[0];
    if (operation->target.reg < REGISTER_MASK)
        return UINT64_MAX;
    if (source->reg >= REGISTER_MASK)
        return mask_bits(raw);
    return UINT64_MAX >> (64 - source->size / (size_named(raw, 1) ?: 1)); /* a bit for each lane */
}

static void finish_move(struct operation *operation, const struct raw_insn *raw)
{
    struct operand *source = &operation->sources[0];
    unsigned size = operation->target.size;
    bool is_address = raw->decoded.mnemonic == ZYDIS_MNEMONIC_LEA;
    bool is_fixed = is_address ? source->kind == OPERAND_MEMORY && source->reg == NO_REGISTER
                               : source->kind == OPERAND_CONSTANT;
    operation->lane_size = 0;
    if (raw_mnemonic_starts(raw, "kmov")) {
        operation->kind = OPERATION_MATH;
        operation->math = LANES_AND;
        operation->lane_size = LANES_WORD_SIZE;
        operation->sources[1] = constant(mask_bits(raw));
    } else if (size < LANES_WORD_SIZE || (is_address && !is_fixed)) {
        operation->kind = OPERATION_UNKNOWN;
    } else if (is_fixed) {
        become_constant(operation, size == 4 ? (uint32_t)source->number : source->number);
    }
}

static void finish(struct operation *operation, const struct raw_insn *raw, unsigned traits)
{
    struct operand *sources = operation->sources;
    bool is_scalar = operation->target.reg < REGISTER_VECTOR;
    bool is_of_self = are_alike(&sources[0], &sources[1]) &&
                      (!is_scalar || operation->target.size >= LANES_WORD_SIZE);
    bool fills = raw->decoded.mnemonic == ZYDIS_MNEMONIC_VPTERNLOGD &&
                 raw->decoded.raw.imm[0].value.u == UINT8_MAX;
    if (is_of_self && traits & SELF_ZEROES) {
        become_constant(operation, 0);
    } else if (fills || (is_of_self && traits & SELF_ONES)) {
        become_constant(operation, ones_of(operation, raw));
    } else if (operation->kind == OPERATION_MOVE) {
        finish_move(operation, raw);
    } else if (is_scalar || ((traits & NEEDS_NUMBER) && sources[1].kind != OPERAND_CONSTANT)) {
        operation->kind = OPERATION_UNKNOWN;
    } else if (operation->kind == OPERATION_RESIZE) {
        operation->element_size = size_named(raw, 2);
    } else if (operation->kind == OPERATION_PERMUTE) {
        operation->lane_size = LANES_WORD_SIZE;
    } else if (operation->math == LANES_BLEND_HALVES) {
        const unsigned odd_words = 0xaa,
                       used = (1U << operation->target.size / LANES_WORD_SIZE) - 1;
        operation->kind =
            (sources[2].number ^ odd_words) & used ? OPERATION_UNKNOWN : OPERATION_MATH;
        operation->lane_size = sizeof(uint64_t);
    } else if (operation->math >= LANES_AND) {
        operation->lane_size = 0;
    } else if (traits & SWAPS) {
        struct operand first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
}

struct operation operation_of(const struct image *image, const struct insn *insn)
{
    struct raw_insn raw;
    if (!raw_insn_of(image, insn, &raw) || !raw.decoded.operand_count_visible)
        return (struct operation){.target.reg = NO_REGISTER};
    const struct recipe *recipe = recipe_of(raw.decoded.mnemonic);
    struct operation operation = {.target = operand_of(&raw.operands[0], insn)};
    bool is_masked = raw.decoded.avx.mask.reg > ZYDIS_REGISTER_K0;
    unsigned element_size = raw.operands[0].element_size / 8;
    if (raw.decoded.avx.conversion.mode ||
        (is_masked && (element_size < LANES_WORD_SIZE || operation.target.reg >= REGISTER_MASK)))
        return operation;

    bool has_two_operands =
        raw.decoded.operand_count_visible == 2 && recipe->traits & (SELF_ZEROES | SELF_ONES);
    take_sources(&operation, &raw, insn,
                 has_two_operands || recipe->kind == OPERATION_MULTIPLY_ADD);
    if (!shuffles_apply(&raw, &operation)) {
        operation.kind = recipe->kind;
        operation.math = recipe->math;
        operation.lane_size = size_named(&raw, 1);
        operation.is_signed = recipe->traits & SIGNED;
        finish(&operation, &raw, recipe->traits);
    }
    operation.clears_rest = raw.decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    if (is_masked) {
        operation.sources[OPERATION_MASK] = operand_of(&raw.operands[1], insn);
        operation.masked_size = element_size;
    }
    return operation;
}

unsigned operation_source_size(const struct operation *operation, int source, unsigned size)
{
    if (source == OPERATION_MASK)
        return LANES_WORD_SIZE;
    if (operation->kind == OPERATION_RESIZE)
        return MAX(operation->element_size, LANES_WORD_SIZE);
    return operation->lane_size ?: size;
}

static struct lanes permute(const struct operation *operation, const struct lanes *sources)
{
    uint8_t picks[LANES_WORDS];
    for (unsigned word = 0; word < LANES_WORDS; word++)
        picks[word] = sources[0].is_exact && lanes_knows(&sources[0], LANES_WORD_SIZE, word)
                          ? sources[0].words[word] % (operation->target.size / LANES_WORD_SIZE)
                          : LANES_NO_PICK;
    return lanes_pick(&sources[1], LANES_WORD_SIZE, picks);
}

static struct lanes result_of(const struct operation *operation, unsigned size,
                              const struct lanes *sources)
{
    switch (operation->kind) {
    case OPERATION_MOVE:
        return sources[0];
    case OPERATION_UNITE:
        return lanes_unite(&sources[0], &sources[1]);
    case OPERATION_PERMUTE:
        return permute(operation, sources);
    case OPERATION_MATH:
        return lanes_apply(operation->math, size, &sources[0], &sources[1]);
    case OPERATION_MULTIPLY_ADD: {
        struct lanes product = lanes_apply(LANES_MULTIPLY, size, &sources[1], &sources[2]);
        return lanes_apply(LANES_ADD, size, &sources[0], &product);
    }
    case OPERATION_MULTIPLY_HALVES: {
        struct lanes a = lanes_resize(&sources[0], size / 2, size, size, operation->is_signed);
        struct lanes b = lanes_resize(&sources[1], size / 2, size, size, operation->is_signed);
        return lanes_apply(LANES_MULTIPLY, size, &a, &b);
    }
    case OPERATION_RESIZE:
        return lanes_resize(&sources[0], operation->element_size, operation->element_size, size,
                            operation->is_signed);
    default:
        return (struct lanes){0};
    }
}

static void cut_to_target(const struct operation *operation, struct lanes *result)
{
    unsigned words = operation->target.size / LANES_WORD_SIZE, within = (1U << words) - 1;
    result->known &= within;
    if (result->is_exact && operation->clears_rest) {
        memset(result->words + words, 0, (LANES_WORDS - words) * sizeof *result->words);
        result->known |= ~within;
    }
}

struct lanes operation_apply(const struct operation *operation, unsigned size,
                             const struct lanes *sources)
{
    unsigned own_size = operation->lane_size ?: size;
    struct lanes result = result_of(operation, own_size, sources);
    if (own_size != size && !result.is_exact)
        return (struct lanes){0};
    const struct lanes *mask = &sources[OPERATION_MASK];
    uint32_t written = mask->is_exact && lanes_knows(mask, LANES_WORD_SIZE, 0) ? mask->words[0] : 0;
    for (unsigned word = 0; operation->masked_size && word < LANES_WORDS; word++)
        if (!(written >> word * LANES_WORD_SIZE / operation->masked_size & 1))
            result.known &= ~(1U << word);
    if (operation->target.reg >= REGISTER_VECTOR && operation->target.reg < REGISTER_MASK)
        cut_to_target(operation, &result);
    return result;
}
