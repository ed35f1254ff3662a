#include "host/binary/vector_operand.h"

#include "host/binary/raw_insn.h"

static unsigned size_of_register(ZydisRegister name)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
}

static void take_memory(struct vector_operand *operand, const ZydisDecodedOperandMem *memory)
{
    operand->displacement = memory->disp.value;
    operand->base = memory->base ? ZydisRegisterGetId(memory->base) : NO_BASE;
    operand->index = ZydisRegisterGetId(memory->index);
    operand->scale = memory->scale;
    operand->segment = memory->segment == ZYDIS_REGISTER_FS   ? SEGMENT_FS
                       : memory->segment == ZYDIS_REGISTER_GS ? SEGMENT_GS
                                                              : SEGMENT_FLAT;
}

/* KNC can widen small elements as it gathers them. 0 where it does not. */
static unsigned converted_size(ZydisConversionMode mode)
{
    if (mode == ZYDIS_CONVERSION_MODE_INVALID)
        return 0;
    return mode == ZYDIS_CONVERSION_MODE_SINT8 || mode == ZYDIS_CONVERSION_MODE_UINT8 ? 1 : 2;
}

static bool describe(const struct raw_insn *raw, struct vector_operand *operand)
{
    const ZydisDecodedInstruction *decoded = &raw->decoded;

    /* In every encoding, W tells the size of an element and the opcode's low bit that of an index.
     */
    bool is_wide = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX   ? decoded->raw.mvex.W
                   : decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? decoded->raw.evex.W
                                                                          : decoded->raw.vex.W;
    bool has_opmask = decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_VEX;
    *operand = (struct vector_operand){.has_opmask = has_opmask,
                                       .index_size = decoded->opcode & 1 ? 8 : 4,
                                       .element_size = is_wide ? 8 : 4,
                                       .address_bits = decoded->address_width};
    unsigned index_bytes = 0, data_bytes = 0;
    for (const ZydisDecodedOperand *each = raw->operands;
         each < raw->operands + decoded->operand_count_visible; each++) {
        if (each->type == ZYDIS_OPERAND_TYPE_MEMORY && each->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
            take_memory(operand, &each->mem);
            index_bytes = size_of_register(each->mem.index);
        } else if (each->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG) {
            data_bytes = size_of_register(each->reg.value);
        } else if (each->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            operand->mask = ZydisRegisterGetId(each->reg.value);
        }
    }
    operand->lanes = MIN(index_bytes / operand->index_size, data_bytes / operand->element_size);
    operand->element_size = converted_size(decoded->avx.conversion.mode) ?: operand->element_size;
    return operand->lanes;
}

bool vector_operand_decode(const uint8_t *bytes, size_t size, struct vector_operand *operand)
{
    struct raw_insn raw;
    return raw_decode(ISA_X86_64, (struct span){bytes, size}, &raw) && describe(&raw, operand);
}

bool vector_operand_of(const struct image *image, const struct insn *insn,
                       struct vector_operand *operand)
{
    struct raw_insn raw;
    return raw_insn_of(image, insn, &raw) && describe(&raw, operand);
}
