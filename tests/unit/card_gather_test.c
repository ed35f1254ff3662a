/* No processor here runs the card's vector loop, so Zydis says what its bytes mean, and a small
 * interpreter with KNC's rules runs the loop as it was linked. */
#include "tests/unit/product_files.h"

#include "kernels/card/pass.h"
#include "kernels/random.h"

struct decoded {
    ZydisDecodedInstruction insn;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static struct decoded decode(const void *code)
{
    ZydisDecoder decoder = knc_decoder();
    struct decoded decoded;
    assert_true(ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                                    &decoded.insn, decoded.operands)));
    return decoded;
}

/* Never called. Each operand differs from its neighbours, so that no two can be swapped unseen. */
static void every_encoding(void *address)
{
    KNC_ZERO(5);
    KNC_ADD(7, 3, 4);
    KNC_LOAD(6, address);
    KNC_STORE(address, 3);
    KNC_PREFETCH_TO_L1(address);
    KNC_PREFETCH_TO_L2(address);
    KNC_FILL_MASK(7);
    KNC_GATHER(4, address, 6, 5);
}

static void each_encoding_means_what_it_says(G_GNUC_UNUSED void **state)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    g_autoptr(GString) listing = g_string_new(NULL);
    struct decoded code;
    for (const uint8_t *at = (const uint8_t *)every_encoding;
         (code = decode(at)).insn.mnemonic != ZYDIS_MNEMONIC_RET; at += code.insn.length) {
        char text[80];
        ZydisFormatterFormatInstruction(&formatter, &code.insn, code.operands,
                                        code.insn.operand_count_visible, text, sizeof text,
                                        ZYDIS_RUNTIME_ADDRESS_NONE, NULL);
        if (code.insn.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
            g_string_append_printf(listing, "%s\n", text);
    }
    /* Zydis counts from a jump's start. A gather takes 7 bytes, and a jump 5. */
    assert_string_equal(listing->str, "vpxord zmm5, zmm5, zmm5\n"
                                      "vpaddd zmm7, zmm3, zmm4\n"
                                      "vmovdqa32 zmm6, zmmword ptr [rdi]\n"
                                      "vmovdqa32 zmmword ptr [rdi], zmm3\n"
                                      "vprefetch0 [rdi]\n"
                                      "vprefetch1 [rdi]\n"
                                      "kxnor k7, k7\n"
                                      "vpgatherdd zmm4 {k5}, dword ptr [rsi+zmm6*4]\n"
                                      "jkzd k5, +0x11\n"
                                      "vpgatherdd zmm4 {k5}, dword ptr [rsi+zmm6*4]\n"
                                      "jknzd k5, -0x13\n");
}

struct core {
    struct lanes zmm[32];
    uint64_t scalars[ZYDIS_REGISTER_MAX_VALUE + 1]; /* general and mask registers */
    uint64_t compared[2];
    uint64_t gathers_issued;
};

static uint64_t *scalar_of(struct core *core, const ZydisDecodedOperand *operand)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    assert_true(operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                (class == ZYDIS_REGCLASS_GPR64 || class == ZYDIS_REGCLASS_MASK));
    return &core->scalars[operand->reg.value];
}

static uint64_t value_of(struct core *core, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? operand->imm.value.u
                                                         : *scalar_of(core, operand);
}

static uint64_t base_of(const struct core *core, const ZydisDecodedOperand *memory)
{
    return core->scalars[memory->mem.base] + memory->mem.disp.value;
}

static struct lanes *vector_of(struct core *core, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return &core->zmm[operand->reg.value - ZYDIS_REGISTER_ZMM0];
    assert_int_equal(base_of(core, operand) % KNC_VECTOR_BYTES, 0);
    return (struct lanes *)base_of(core, operand);
}

/* Serves only the lanes that share a cache line with the first unread one. */
static void gather(struct core *core, const ZydisDecodedOperand *operands)
{
    const ZydisDecodedOperand *memory = &operands[2];
    const struct lanes *indices = &core->zmm[memory->mem.index - ZYDIS_REGISTER_ZMM0];
    struct lanes *to = vector_of(core, &operands[0]);
    uint64_t *mask = scalar_of(core, &operands[1]), line = 0;
    assert_ptr_not_equal(to, indices);
    for (int i = 0; i < KNC_LANES; i++) {
        uint64_t address =
            base_of(core, memory) + (int64_t)(int32_t)indices->lane[i] * memory->mem.scale;
        if (!(*mask >> i & 1) || (line && address / KNC_VECTOR_BYTES != line))
            continue;
        line = address / KNC_VECTOR_BYTES;
        to->lane[i] = *(const uint32_t *)address;
        *mask &= ~(1U << i);
    }
    core->gathers_issued++;
}

/* Operand 1 is the mask, and k0 stands for none. */
static void run_unmasked(struct core *core, ZydisMnemonic mnemonic,
                         const ZydisDecodedOperand *operands)
{
    assert_int_equal(operands[1].reg.value, ZYDIS_REGISTER_K0);
    struct lanes result = *vector_of(core, &operands[2]);
    for (int i = 0; i < KNC_LANES && mnemonic != ZYDIS_MNEMONIC_VMOVDQA32; i++) {
        uint32_t left = result.lane[i], right = vector_of(core, &operands[3])->lane[i];
        result.lane[i] = mnemonic == ZYDIS_MNEMONIC_VPADDD ? left + right : left ^ right;
    }
    *vector_of(core, &operands[0]) = result;
}

/* Returns whether it jumps. */
static bool step(struct core *core, ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_VMOVDQA32:
    case ZYDIS_MNEMONIC_VPADDD:
    case ZYDIS_MNEMONIC_VPXORD:
        run_unmasked(core, mnemonic, operands);
        return false;
    case ZYDIS_MNEMONIC_VPGATHERDD:
        gather(core, operands);
        return false;
    case ZYDIS_MNEMONIC_KXNOR:
        *scalar_of(core, operands) =
            (uint16_t) ~(value_of(core, operands) ^ value_of(core, &operands[1]));
        return false;
    case ZYDIS_MNEMONIC_MOV:
        *scalar_of(core, operands) = value_of(core, &operands[1]);
        return false;
    case ZYDIS_MNEMONIC_ADD:
        *scalar_of(core, operands) += value_of(core, &operands[1]);
        return false;
    case ZYDIS_MNEMONIC_CMP:
        core->compared[0] = value_of(core, operands);
        core->compared[1] = value_of(core, &operands[1]);
        return false;
    case ZYDIS_MNEMONIC_JKZD:
    case ZYDIS_MNEMONIC_JKNZD:
        return (value_of(core, operands) == 0) == (mnemonic == ZYDIS_MNEMONIC_JKZD);
    case ZYDIS_MNEMONIC_JB:
    case ZYDIS_MNEMONIC_JNB:
        return (core->compared[0] < core->compared[1]) == (mnemonic == ZYDIS_MNEMONIC_JB);
    case ZYDIS_MNEMONIC_JBE:
    case ZYDIS_MNEMONIC_JNBE:
        return (core->compared[0] <= core->compared[1]) == (mnemonic == ZYDIS_MNEMONIC_JBE);
    default:
        fail_msg("the interpreter has no %s", ZydisMnemonicGetString(mnemonic));
        return false;
    }
}

static void interpret(struct core *core, const uint8_t *at)
{
    for (struct decoded code; (code = decode(at)).insn.mnemonic != ZYDIS_MNEMONIC_RET;) {
        at += code.insn.length;
        if (step(core, code.insn.mnemonic, code.operands))
            at += code.operands[code.insn.operand_count_visible - 1].imm.value.s;
    }
}

static void the_linked_loop_sums_every_lane(G_GNUC_UNUSED void **state)
{
    AUTO(elf_file) *file = product_open("gather-k1om");
    AUTO(image) *image = open_alone(lazy_bytes_view(file->content), NULL);
    const uint8_t *loop =
        elf_file_at(file, function_named(image, "gather_pass")->start, UINT64_MAX).data;

    /* Vector v touches v + 1 cache lines, so the loop leaves by each of its two exits. */
    _Alignas(KNC_VECTOR_BYTES) uint32_t table[KNC_LANES * KNC_LANES];
    struct lanes indices[KNC_LANES], expected = {0}, sums = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        table[i] = random_at(1, i);
    for (int v = 0; v < KNC_LANES; v++) {
        for (int i = 0; i < KNC_LANES; i++) {
            indices[v].lane[i] = i % (v + 1) * KNC_LANES + random_below(v, i, KNC_LANES);
            expected.lane[i] += table[indices[v].lane[i]];
        }
    }

    struct core core = {.scalars = {[ZYDIS_REGISTER_RDI] = (uintptr_t)&sums,
                                    [ZYDIS_REGISTER_RSI] = (uintptr_t)table,
                                    [ZYDIS_REGISTER_RDX] = (uintptr_t)indices,
                                    [ZYDIS_REGISTER_RCX] = (uintptr_t)(indices + KNC_LANES)}};
    memset(core.zmm, 0xa5, sizeof core.zmm);
    interpret(&core, loop);
    assert_memory_equal(&sums, &expected, sizeof sums);
    assert_int_equal(core.gathers_issued, KNC_LANES * (KNC_LANES + 1) / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_encoding_means_what_it_says),
        cmocka_unit_test(the_linked_loop_sums_every_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
