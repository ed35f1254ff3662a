#include "host/binary/vector_operand.h"

#include <Zydis/Zydis.h>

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

bool vector_operand_decode(const uint8_t *bytes, size_t size, struct vector_operand *operand)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
        return false;

    /* In both encodings, W tells the size of an element and the opcode's low bit that of an index.
     */
    bool is_evex = decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    bool is_wide = is_evex ? decoded.raw.evex.W : decoded.raw.vex.W;
    *operand = (struct vector_operand){.has_opmask = is_evex,
                                       .index_size = decoded.opcode & 1 ? 8 : 4,
                                       .element_size = is_wide ? 8 : 4,
                                       .address_bits = decoded.address_width};
    unsigned index_bytes = 0, data_bytes = 0;
    for (const ZydisDecodedOperand *each = operands;
         each < operands + decoded.operand_count_visible; each++) {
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
    return operand->lanes && decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX;
}
