#include "host/binary/raw_insn.h"

#include "host/binary/image_private.h"

bool raw_decode(enum isa isa, struct span bytes, struct raw_insn *raw)
{
    ZydisDecodedInstruction *decoded = &raw->decoded;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* KNC's mask instructions share their encodings with others of AVX-512. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_KNC, isa == ISA_K1OM);
    ZydisDecoderContext context;
    if (ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(&decoder, &context, bytes.data, bytes.size, decoded)))
        return false;
    /* Zydis takes MVEX and EVEX in either mode, but each processor has only one of them. */
    if (decoded->encoding ==
        (isa == ISA_K1OM ? ZYDIS_INSTRUCTION_ENCODING_EVEX : ZYDIS_INSTRUCTION_ENCODING_MVEX))
        return false;
    return ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, decoded, raw->operands,
                                                   decoded->operand_count));
}

bool raw_insn_of(const struct image *image, const struct insn *insn, struct raw_insn *raw)
{
    struct span bytes = elf_file_at(image->binary, insn->address, insn->length);
    return raw_decode(image_isa(image), bytes, raw);
}

int raw_register(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return REGISTER_GPR + whole - ZYDIS_REGISTER_RAX;
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return REGISTER_VECTOR + whole - ZYDIS_REGISTER_ZMM0;
    if (name >= ZYDIS_REGISTER_K0 && name <= ZYDIS_REGISTER_K7)
        return REGISTER_MASK + name - ZYDIS_REGISTER_K0;
    return NO_REGISTER;
}

bool raw_mnemonic_fits(ZydisMnemonic mnemonic, const char *patterns)
{
    g_auto(GStrv) globs = g_strsplit(patterns, " ", -1);
    for (char **glob = globs; *glob; glob++)
        if (g_pattern_match_simple(*glob, ZydisMnemonicGetString(mnemonic)))
            return true;
    return false;
}
