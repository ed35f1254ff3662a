/* The linked agent holds only instructions that KNC has. */
#include "tests/unit/binary_fixtures.h"

#include <Zydis/Zydis.h>

#include "host/base/file.h"
#include "host/binary/elf_file.h"

/* The integer instructions of the Pentium, in their 64-bit forms, and SYSCALL. */
static const char allowed_mnemonics[] =
    " adc add and bsf bsr bswap bt btc btr bts call cbw cdq cdqe cmp cmpxchg cpuid cqo cwd cwde dec"
    " div hlt idiv imul inc jmp lea leave mov movsx movsxd movzx mul neg nop not or pop push ret"
    " rol ror sar sbb shl shld shr shrd sub syscall test ud2 xadd xchg xor"
    " cmpsb scasb movsb movsw movsd movsq stosb stosw stosd stosq"
    " jb jbe jl jle jnb jnbe jnl jnle jno jnp jns jnz jo jp js jz"
    " setb setbe setl setle setnb setnbe setnl setnle setno setnp setns setnz seto setp sets setz ";

enum { REP = 0xf3, REPNE = 0xf2, SHORT_NOP = 0x90, LONG_NOP = 0x1f };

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
    g_autofree char *word = g_strdup_printf(" %s ", ZydisMnemonicGetString(insn->mnemonic));
    return strstr(allowed_mnemonics, word);
}

/* The offset of the first instruction that is not allowed, or the size. */
static size_t first_forbidden(struct span code)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_KNC, true);
    ZydisDecodedInstruction insn;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    size_t at = 0;
    while (ZYAN_SUCCESS(
               ZydisDecoderDecodeFull(&decoder, code.data + at, code.size - at, &insn, operands)) &&
           is_allowed(&insn, operands))
        at += insn.length;
    return at;
}

static struct elf_file *open_agent(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("MICPROF_BUILD"), "lib/micprof", name, NULL);
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    struct elf_file *agent = elf_file_try(bytes);
    assert_non_null(agent);
    return agent;
}

static void every_instruction_is_allowed(G_GNUC_UNUSED void **state)
{
    AUTO(elf_file) *agent = open_agent("agent-k1om");
    bool saw_entry = false;
    for (guint i = 0; i < agent->sections->len; i++) {
        const struct section *section = &g_array_index(agent->sections, struct section, i);
        if (!(section->header.sh_flags & SHF_EXECINSTR))
            continue;
        size_t offset = first_forbidden(section->bytes);
        if (offset < section->bytes.size)
            fail_msg("KNC may lack the instruction at %#lx; see objdump -d agent-x86_64",
                     section->header.sh_addr + offset);
        saw_entry = saw_entry || agent->header.e_entry - section->header.sh_addr < offset;
    }
    assert_true(saw_entry);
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
        {"no instruction", "\x06"},
    };
    AUTO(elf_file) *agent = open_agent("agent-k1om");
    struct span text = elf_file_section(agent, ".text")->bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++) {
        g_autoptr(GByteArray) code = g_byte_array_new();
        g_byte_array_append(code, text.data, text.size);
        g_byte_array_append(code, (const uint8_t *)planted[i][1], strlen(planted[i][1]));
        g_byte_array_append(code, text.data, text.size);
        if (first_forbidden((struct span){code->data, code->len}) != text.size)
            fail_msg("%s was not found where it was planted", planted[i][0]);
    }
}

static void the_agents_differ_only_in_the_machine(G_GNUC_UNUSED void **state)
{
    AUTO(elf_file) *card = open_agent("agent-k1om");
    AUTO(elf_file) *host = open_agent("agent-x86_64");
    assert_int_equal(card->header.e_machine, EM_K10M);
    size_t size = g_bytes_get_size(card->bytes);
    assert_int_equal(size, g_bytes_get_size(host->bytes));
    g_autofree Elf64_Ehdr *copy = g_memdup2(g_bytes_get_data(card->bytes, NULL), size);
    copy->e_machine = EM_X86_64;
    assert_memory_equal(copy, g_bytes_get_data(host->bytes, NULL), size);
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
