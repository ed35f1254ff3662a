#include "host/binary/side_entries.h"

#include "host/binary/image_private.h"
#include "host/binary/listing.h"
#include "host/binary/operation.h"

static void mark(const struct code *code, uint64_t address, bool *is_entry)
{
    int64_t index = code_find(code, address);
    if (index >= 0)
        is_entry[index] = true;
}

/* A table holds addresses, or 4-byte distances from its start. Its end is not known, so it is read
 * for as long as it names code; what follows it can only mark too much. */
static void mark_table(struct image *image, const struct code *code, uint64_t table, bool *is_entry)
{
    enum { ENTRY_LIMIT = 4096 };
    for (size_t size = sizeof(int32_t); size <= sizeof(uint64_t); size *= 2) {
        struct span bytes = elf_file_at(image->binary, table, ENTRY_LIMIT * size);
        while (bytes.size >= size) {
            uint64_t entry = span_take(&bytes, size);
            uint64_t target = size == sizeof(uint64_t) ? entry : table + (int32_t)entry;
            if (!image_function_at(image, target))
                break;
            mark(code, target, is_entry);
        }
    }
}

static void mark_tables(struct image *image, const struct code *code, bool *is_entry)
{
    for (const struct insn *insn = code->insns; insn < code->insns + code->count; insn++) {
        if (insn_data_address(insn) && !insn->access) {
            mark_table(image, code, insn_data_address(insn), is_entry);
        } else if (insn->access == ACCESS_READ &&
                   insn_registers(insn)->writes < 1ULL << REGISTER_VECTOR) {
            struct operation operation = operation_of(image, insn);
            const struct operand *table =
                insn->flow == FLOW_JUMP ? &operation.target : &operation.sources[0];
            if (table->kind == OPERAND_INDEXED && table->reg == NO_REGISTER)
                mark_table(image, code, table->number, is_entry);
        }
    }
}

bool *side_entries_find(struct image *image, const struct code *code)
{
    bool *is_entry = g_new0(bool, code->count), has_switch = false;
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    for (const struct insn *insn = code->insns; insn < code->insns + code->count; insn++) {
        has_switch |= jumps_by_register(insn);
        const struct function *other =
            jumps_directly(insn) ? image_function_at(image, insn_target(insn)) : NULL;
        if (!other || other == code->function || !g_hash_table_add(others, (void *)other))
            continue;
        const struct code *moved = code_of(image, other);
        for (uint32_t i = 0; i < moved->count; i++)
            if (jumps_directly(&moved->insns[i]))
                mark(code, insn_target(&moved->insns[i]), is_entry);
    }
    if (has_switch)
        mark_tables(image, code, is_entry);
    return is_entry;
}
