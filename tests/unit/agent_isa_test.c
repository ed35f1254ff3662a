/* The linked agent and workloads hold only instructions that KNC has. */
#include "tests/unit/product_files.h"

/* The integer instructions of the Pentium, in their 64-bit forms, and SYSCALL. */
static const char allowed_mnemonics[] =
    " adc add and bsf bsr bswap bt btc btr bts call cbw cdq cdqe cmp cmpxchg cpuid cqo cwd cwde dec"
    " div hlt idiv imul inc jmp lea leave mov movsx movsxd movzx mul neg nop not or pop push ret"
    " rol ror sar sbb shl shld shr shrd sub syscall test ud2 xadd xchg xor"
    " cmpsb scasb movsb movsw movsd movsq stosb stosw stosd stosq"
    " jb jbe jl jle jnb jnbe jnl jnle jno jnp jns jnz jo jp js jz"
    " setb setbe setl setle setnb setnbe setnl setnle setno setnp setns setnz seto setp sets setz ";

/* The workload's own encodings, whose operands card_gather_test.c checks. */
static const char vector_mnemonics[] = " jknzd jkzd kxnor vmovdqa32 vpaddd vpgatherdd vpxord"
                                       " vprefetch0 vprefetch1 ";

enum { REP = 0xf3, REPNE = 0xf2, SHORT_NOP = 0x90, LONG_NOP = 0x1f };

static bool is_listed(const ZydisDecodedInstruction *insn, const char *mnemonics)
{
    g_autofree char *word = g_strdup_printf(" %s ", ZydisMnemonicGetString(insn->mnemonic));
    return strstr(mnemonics, word);
}

/* AVX-512 has instructions of the same names. */
static bool is_allowed_vector(const ZydisDecodedInstruction *insn)
{
    return g_str_has_prefix(ZydisISAExtGetString(insn->meta.isa_ext), "KNC") &&
           is_listed(insn, vector_mnemonics);
}

static bool is_allowed(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *operands)
{
    for (int i = 0; i < insn->raw.prefix_count; i++) {
        uint8_t prefix = insn->raw.prefixes[i].value;
        if ((prefix == REP || prefix == REPNE) && insn->meta.category != ZYDIS_CATEGORY_STRINGOP)
            return false;
    }
    for (int i = 0; i < insn->operand_count_visible; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        ZydisRegister whole =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operands[i].reg.value);
        if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
            return false;
    }
    /* Zydis gives this name to reserved hints as well. */
    if (insn->mnemonic == ZYDIS_MNEMONIC_NOP)
        return insn->opcode == SHORT_NOP || insn->opcode == LONG_NOP;
    return is_listed(insn, allowed_mnemonics);
}

/* The offset of the first instruction that is not allowed, or the size. */
static size_t first_forbidden(struct span code, bool may_use_vectors)
{
    ZydisDecoder decoder = knc_decoder();
    ZydisDecodedInstruction insn;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    size_t at = 0;
    while (ZYAN_SUCCESS(
               ZydisDecoderDecodeFull(&decoder, code.data + at, code.size - at, &insn, operands)) &&
           (is_allowed(&insn, operands) || (may_use_vectors && is_allowed_vector(&insn))))
        at += insn.length;
    return at;
}

static void assert_only_allowed(const char *name, bool may_use_vectors)
{
    AUTO(elf_file) *program = product_open(name);
    bool saw_entry = false;
    for (guint i = 0; i < program->sections->len; i++) {
        const struct section *section = &g_array_index(program->sections, struct section, i);
        if (!(section->header.sh_flags & SHF_EXECINSTR))
            continue;
        size_t offset = first_forbidden(elf_file_contents(program, section), may_use_vectors);
        if (offset < section->size)
            fail_msg("KNC may lack the instruction at %#lx of %s", section->header.sh_addr + offset,
                     name);
        saw_entry = saw_entry || program->header.e_entry - section->header.sh_addr < offset;
    }
    assert_true(saw_entry);
}

static void every_instruction_is_allowed(G_GNUC_UNUSED void **state)
{
    assert_only_allowed("agent-k1om", false);
    assert_only_allowed("gather-k1om", true);
    assert_only_allowed("gather-x86_64", false);
    assert_only_allowed("calibrate-k1om", true);
}

static void planted_instructions_are_found(G_GNUC_UNUSED void **state)
{
    static const char *const planted[][2] = {
        {"cmove", "\x48\x0f\x44\xc1"},
        {"fcmovb", "\xda\xc1"},
        {"pxor", "\x66\x0f\xef\xc0"},
        {"movups", "\x0f\x10\x07"},
        {"SSE movsd", "\xf2\x0f\x10\x07"},
        {"MMX movq", "\x0f\x6f\xc1"},
        {"mfence", "\x0f\xae\xf0"},
        {"lfence", "\x0f\xae\xe8"},
        {"sfence", "\x0f\xae\xf8"},
        {"pause", "\xf3\x90"},
        {"prefetcht0", "\x0f\x18\x0f"},
        {"prefetchw", "\x0f\x0d\x0f"},
        {"reserved hint", "\x0f\x19\x07"},
        {"clflush", "\x0f\xae\x3f"},
        {"rep ret", "\xf3\xc3"},
        {"rep bsf", "\xf3\x0f\xbc\xc1"},
        {"endbr64", "\xf3\x0f\x1e\xfa"},
        {"popcnt", "\xf3\x0f\xb8\xc1"},
        {"cmpxchg16b", "\x48\x0f\xc7\x0f"},
        {"AVX-512 vpaddd", "\x62\xf1\x6d\x48\xfe\xd1"},
        {"AVX2 vpgatherdd", "\xc4\xe2\x6d\x90\x04\x8e"},
        {"no instruction", "\x06"},
    };
    AUTO(elf_file) *agent = product_open("agent-k1om");
    struct span text = elf_file_contents(agent, elf_file_section(agent, ".text"));
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++) {
        g_autoptr(GByteArray) code = g_byte_array_new();
        g_byte_array_append(code, text.data, text.size);
        g_byte_array_append(code, (const uint8_t *)planted[i][1], strlen(planted[i][1]));
        g_byte_array_append(code, text.data, text.size);
        if (first_forbidden((struct span){code->data, code->len}, true) != text.size)
            fail_msg("%s was not found where it was planted", planted[i][0]);
    }
}

static void the_agents_differ_only_in_the_machine(G_GNUC_UNUSED void **state)
{
    AUTO(elf_file) *card = product_open("agent-k1om");
    AUTO(elf_file) *host = product_open("agent-x86_64");
    assert_int_equal(card->header.e_machine, EM_K10M);
    size_t size = card->view.size;
    assert_int_equal(size, host->view.size);
    g_autofree Elf64_Ehdr *copy = g_memdup2(card->view.data, size);
    copy->e_machine = EM_X86_64;
    assert_memory_equal(copy, host->view.data, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_is_allowed),
        cmocka_unit_test(planted_instructions_are_found),
        cmocka_unit_test(the_agents_differ_only_in_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
