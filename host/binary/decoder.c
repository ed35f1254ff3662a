#include "host/binary/decoder.h"

#include "host/binary/forms.h"
#include "host/binary/raw_insn.h"

/* What Zydis does not tell of a mnemonic, or tells wrongly. */
enum {
    GATHERS = 1,
    SCATTERS = 2,
    PREFETCHES = 4,
    IGNORES_MEMORY = 8,     /* its memory operand is neither read nor written */
    READS_DESTINATION = 16, /* in its KNC or SSE form, even with no mask */
    SELECTS_BY_MASK = 32,   /* its mask chooses a source, and keeps nothing of the destination */
    TRAPS = 64,
    CARRIES = 128, /* updates a carry mask, besides its destination */
};

/* The first pattern that fits holds. The KNC ones agree with real ICC output. */
static const struct rule {
    const char *patterns;
    enum role role;
    unsigned traits;
} rules[] = {
    {"v*pf0hint*", ROLE_HINT, PREFETCHES},
    {"vgatherpf* vscatterpf*", ROLE_INDEXED, PREFETCHES},
    {"v*gather*", ROLE_INDEXED, GATHERS | READS_DESTINATION},
    {"v*scatter*", ROLE_INDEXED, SCATTERS},
    {"*prefetch*", ROLE_NONE, PREFETCHES},
    {"jkzd", ROLE_MASK_EXIT, 0},
    {"jknzd", ROLE_MASK_REPEAT, 0},
    {"nop", ROLE_FILLER, 0},
    {"int3", ROLE_FILLER, TRAPS},
    {"ud? hlt", ROLE_NONE, TRAPS | IGNORES_MEMORY},
    {"clflush* clevict? clwb cldemote", ROLE_NONE, IGNORES_MEMORY},
    {"v*blendm*", ROLE_NONE, SELECTS_BY_MASK},
    {"vpadcd vpsbb*d vpaddsetcd vpsub*setbd", ROLE_NONE, READS_DESTINATION | CARRIES},
    {"v*madd233*", ROLE_NONE, 0},
    {"vf*madd* vf*msub* vpmadd231d vloadunpack* vfixupnan* "
     "kand kandn kandnr kor kxor kxnor kmerge* tzcnti movhp? movlp? movhlps movlhps",
     ROLE_NONE, READS_DESTINATION},
    {"*", ROLE_NONE, 0},
};

static const struct rule *rule_of(ZydisMnemonic mnemonic)
{
    static const struct rule *known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (g_once_init_enter(&known[mnemonic])) {
        const struct rule *rule = rules;
        while (!raw_mnemonic_fits(mnemonic, rule->patterns))
            rule++;
        g_once_init_leave(&known[mnemonic], rule);
    }
    return known[mnemonic];
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded, const struct rule *rule)
{
    if (rule->traits & TRAPS)
        return FLOW_STOP;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        if (decoded->mnemonic == ZYDIS_MNEMONIC_JMP)
            return FLOW_JUMP;
        return decoded->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
    }
}

static uint64_t register_bit(ZydisRegister name)
{
    int position = raw_register(name);
    return position == NO_REGISTER ? 0 : 1ULL << position;
}

/* Zydis's marks on a first operand, mended. */
static ZydisOperandActions destination_actions(const ZydisDecodedInstruction *decoded,
                                               const ZydisDecodedOperand *operand,
                                               const struct rule *rule, enum isa isa)
{
    if (rule->role == ROLE_MASK_EXIT || rule->role == ROLE_MASK_REPEAT)
        return ZYDIS_OPERAND_ACTION_READ;
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return operand->actions;
    if ((rule->traits & READS_DESTINATION) && operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        (isa == ISA_K1OM || decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY))
        return ZYDIS_OPERAND_ACTION_READWRITE;

    bool is_mvex = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX;
    if (!is_mvex && decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return operand->actions;
    /* Masked stores, comparisons and blends keep nothing that they would have to read. */
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY || (rule->traits & SELECTS_BY_MASK) ||
        ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_MASK)
        return ZYDIS_OPERAND_ACTION_WRITE;
    return is_mvex && decoded->raw.mvex.kkk == 0 ? ZYDIS_OPERAND_ACTION_WRITE : operand->actions;
}

static void add_register(struct register_sets *sets, const ZydisDecodedOperand *operand,
                         const struct rule *rule, enum isa isa)
{
    ZydisRegister name = operand->reg.value;
    ZydisOperandActions actions = operand->actions;
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK) {
        if (name == ZYDIS_REGISTER_K0) /* stands for "no mask" */
            return;
        /* Hints and AVX-512's gather prefetches leave their mask as it is. */
        bool clears_mask =
            rule->role == ROLE_INDEXED && (isa == ISA_K1OM || !(rule->traits & PREFETCHES));
        actions = clears_mask ? ZYDIS_OPERAND_ACTION_READWRITE : ZYDIS_OPERAND_ACTION_READ;
    }
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    bool keeps_old_bits = (actions & ZYDIS_OPERAND_ACTION_CONDWRITE) || (rule->traits & CARRIES) ||
                          class == ZYDIS_REGCLASS_GPR8 || class == ZYDIS_REGCLASS_GPR16;
    if ((actions & ZYDIS_OPERAND_ACTION_MASK_READ) || keeps_old_bits)
        sets->reads |= register_bit(name);
    if (actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        sets->writes |= register_bit(name);
}

static void add_memory(struct form *form, struct register_sets *sets,
                       const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand,
                       const struct rule *rule)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    sets->address_reads |= register_bit(memory->base) | register_bit(memory->index);
    sets->reads |= sets->address_reads;
    bool is_relative = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;
    if (memory->segment != ZYDIS_REGISTER_FS && memory->segment != ZYDIS_REGISTER_GS &&
        memory->disp.has_displacement && (is_relative || (!memory->base && !memory->index)))
        form->named_address =
            (struct address_field){decoded->raw.disp.offset, decoded->raw.disp.size / 8,
                                   is_relative, decoded->address_width == 32};

    if (memory->type == ZYDIS_MEMOP_TYPE_AGEN || (rule->traits & IGNORES_MEMORY))
        return;
    if (rule->traits & PREFETCHES) {
        form->insn.access |= ACCESS_PREFETCH;
    } else {
        form->insn.access |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_READ : 0;
        form->insn.access |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_WRITE : 0;
    }
    if (memory->base == ZYDIS_REGISTER_RSP || decoded->mnemonic == ZYDIS_MNEMONIC_LEAVE)
        form->insn.access |= ACCESS_STACK;
}

static void add_operands(struct form *form, struct register_sets *sets,
                         const ZydisDecodedInstruction *decoded, ZydisDecodedOperand *operands,
                         const struct rule *rule, enum isa isa)
{
    if (decoded->operand_count > 0)
        operands[0].actions = destination_actions(decoded, &operands[0], rule, isa);
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_register(sets, &operands[i], rule, isa);
        else if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(form, sets, decoded, &operands[i], rule);
    }
    const ZydisAccessedFlags *flags = decoded->cpu_flags;
    if (flags && flags->tested)
        sets->reads |= 1ULL << REGISTER_FLAGS;
    if (flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined))
        sets->writes |= 1ULL << REGISTER_FLAGS;
}

static enum site_kind kind_of(const struct rule *rule, unsigned access)
{
    if (rule->traits & (GATHERS | SCATTERS))
        return rule->traits & GATHERS ? SITE_GATHER : SITE_SCATTER;
    if (access & ACCESS_PREFETCH)
        return SITE_PREFETCH;
    if (access & ACCESS_READ)
        return SITE_LOAD;
    return access & ACCESS_WRITE ? SITE_STORE : SITE_OTHER;
}

/* The bytes before the displacement and the immediates; 0 if a later one may name a register or
 * the operation. */
static size_t head_size(const ZydisDecodedInstruction *decoded)
{
    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ||
        (decoded->raw.imm[0].size && (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ||
                                      decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_XOP)))
        return 0;
    if (decoded->raw.disp.size)
        return decoded->raw.disp.offset;
    return decoded->raw.imm[0].size ? decoded->raw.imm[0].offset : decoded->length;
}

struct form decoder_learn(enum isa isa, struct span bytes)
{
    struct form form = {{.length = 1, .kind = SITE_OTHER, .flow = FLOW_STOP}};
    struct raw_insn raw;
    const ZydisDecodedInstruction *decoded = &raw.decoded;
    if (!raw_decode(isa, bytes, &raw))
        return form;
    const struct rule *rule = rule_of(decoded->mnemonic);
    struct register_sets sets = {0};
    struct insn *insn = &form.insn;
    form.role = rule->role;
    insn->length = decoded->length;
    insn->flow = flow_of(decoded, rule);
    insn->has_target = decoded->raw.imm[0].is_relative;
    if (insn->has_target)
        form.named_address =
            (struct address_field){decoded->raw.imm[0].offset, decoded->raw.imm[0].size / 8, true};
    if (rule->role != ROLE_FILLER)
        add_operands(&form, &sets, decoded, raw.operands, rule, isa);
    insn->has_data_address = form.named_address.size && !insn->has_target;
    insn->register_sets = register_sets_number(&sets);
    /* People do not think of a call as a store, or a return as a load. */
    bool only_links =
        insn->flow == FLOW_RETURN || (insn->flow == FLOW_CALL && !(insn->access & ACCESS_READ));
    insn->kind = only_links ? SITE_OTHER : kind_of(rule, insn->access);
    if (head_size(decoded))
        forms_remember(isa, span_first(bytes, head_size(decoded)), &form);
    return form;
}

/* Mends Zydis's AT&T syntax: it gives vector instructions size suffixes that no assembler knows,
 * and indirect branches no star. */
static void mend_mnemonic(GString *text, const ZydisDecodedInstruction *decoded)
{
    const char *mnemonic = ZydisMnemonicGetString(decoded->mnemonic);
    const char *found = strstr(text->str, mnemonic);
    if (!found)
        return;
    size_t end = found - text->str + strlen(mnemonic);
    size_t suffix = strcspn(text->str + end, " ");
    bool is_branch =
        decoded->mnemonic == ZYDIS_MNEMONIC_JMP || decoded->mnemonic == ZYDIS_MNEMONIC_CALL;
    if (is_branch && !decoded->raw.imm[0].is_relative && !strchr(text->str, '*'))
        g_string_insert_c(text, MIN(end + suffix + 1, text->len), '*');
    bool is_scalar = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                     !g_str_has_prefix(ZydisISAExtGetString(decoded->meta.isa_ext), "SS") &&
                     !(rule_of(decoded->mnemonic)->traits & PREFETCHES);
    /* Only in an x86 conversion can the suffix be all that tells the size of the source. */
    if (!is_scalar &&
        (!strstr(mnemonic, "cvt") || decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX))
        g_string_erase(text, end, suffix);
}

char *decoder_format(enum isa isa, struct span bytes, uint64_t address)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true);
    static const ZydisFormatterProperty paddings[] = {
        ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
    for (size_t i = 0; i < G_N_ELEMENTS(paddings); i++)
        ZydisFormatterSetProperty(&formatter, paddings[i], ZYDIS_PADDING_DISABLED);

    struct raw_insn raw;
    char buffer[256];
    if (!raw_decode(isa, bytes, &raw) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &raw.decoded, raw.operands,
                                                    raw.decoded.operand_count_visible, buffer,
                                                    sizeof buffer, address, NULL)))
        return g_strdup("(bad)");
    GString *text = g_string_new(buffer);
    mend_mnemonic(text, &raw.decoded);
    return g_string_free(text, false);
}
