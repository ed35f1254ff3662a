/*
 * Lists the k1om code on standard input, which starts at the address in the only argument.
 * Each line has, between tabs: address, length, mnemonic, branch target or 0, whether an operand
 * reads memory, the registers read and the registers written. Undecodable bytes are left out.
 */
#include <Zydis/Zydis.h>
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CODE = 64 << 20 };

struct decoded {
    ZydisDecodedInstruction insn;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *mnemonic;
};

static bool starts_with_any(const char *mnemonic, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(mnemonic, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

/* Zydis has every MVEX destination read, and is wrong about the masks that jkzd and kand read. */
static ZydisOperandActions actions_of(const struct decoded *code, int index)
{
    static const char *const mask_jumps[] = {"jk", NULL};
    static const char *const mask_logic[] = {"kand", "kor", "kxor", "kxnor", NULL};
    static const char *const merging[] = {"vfm",   "vfnm",   "vpmadd",      "vpadc",
                                          "vpsbb", "vfixup", "vloadunpack", NULL};
    ZydisOperandActions actions = code->operands[index].actions;

    if (index > 0)
        return actions;
    if (starts_with_any(code->mnemonic, mask_jumps))
        return ZYDIS_OPERAND_ACTION_READ;
    if (starts_with_any(code->mnemonic, mask_logic))
        return actions | ZYDIS_OPERAND_ACTION_READ;
    if (code->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX && code->insn.raw.mvex.kkk == 0 &&
        actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && !starts_with_any(code->mnemonic, merging))
        return ZYDIS_OPERAND_ACTION_WRITE;
    return actions;
}

static void print_register(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (name != ZYDIS_REGISTER_NONE && ZydisRegisterGetClass(name) != ZYDIS_REGCLASS_IP)
        printf("%s ", ZydisRegisterGetString(whole ?: name));
}

static void print_registers(const struct decoded *code, ZydisOperandActions wanted)
{
    putchar('\t');
    for (int i = 0; i < code->insn.operand_count; i++) {
        const ZydisDecodedOperand *operand = &code->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && actions_of(code, i) & wanted) {
            bool means_no_mask = operand->encoding == ZYDIS_OPERAND_ENCODING_MASK &&
                                 operand->reg.value == ZYDIS_REGISTER_K0;
            if (!means_no_mask)
                print_register(operand->reg.value);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                   wanted == ZYDIS_OPERAND_ACTION_MASK_READ) {
            print_register(operand->mem.base);
            print_register(operand->mem.index);
        }
    }
}

static void print_instruction(const struct decoded *code, uint64_t address)
{
    static const char *const not_loads[] = {"nop",       "vprefetch",  "clevict",
                                            "vgatherpf", "vscatterpf", NULL};
    ZyanU64 target = 0;
    bool loads = false;

    for (int i = 0; i < code->insn.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &code->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            ZydisCalcAbsoluteAddress(&code->insn, operand, address, &target);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            loads = !starts_with_any(code->mnemonic, not_loads);
    }
    printf("%" PRIx64 "\t%d\t%s\t%" PRIx64 "\t%d", address, code->insn.length, code->mnemonic,
           target, loads);
    print_registers(code, ZYDIS_OPERAND_ACTION_MASK_READ);
    print_registers(code, ZYDIS_OPERAND_ACTION_MASK_WRITE);
    putchar('\n');
}

int main(int argc, char **argv)
{
    static uint8_t bytes[MAX_CODE];
    if (argc != 2)
        errx(2, "usage: list_k1om ADDRESS < CODE");
    uint64_t base = strtoull(argv[1], NULL, 0);
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    if (!feof(stdin))
        errx(1, "the code is unreadable, or not under %d bytes", MAX_CODE);

    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_KNC, ZYAN_TRUE);
    for (size_t at = 0; at < size;) {
        struct decoded code;
        if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes + at, size - at, &code.insn,
                                               code.operands))) {
            at++;
            continue;
        }
        code.mnemonic = ZydisMnemonicGetString(code.insn.mnemonic);
        print_instruction(&code, base + at);
        at += code.insn.length;
    }
}
