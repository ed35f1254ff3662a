#include "host/import/sheet_fit.h"

#include <inttypes.h>

#include "host/base/error.h"
#include "host/binary/code.h"
#include "host/binary/elf_file.h"

/* One way to read the table's addresses, and how it fared. */
struct guess {
    bool is_decimal;
    uint64_t base;
    uint32_t misfits;
    const struct sheet_row *first_misfit;
};

static uint64_t address_of(const struct guess *guess, const struct sheet_row *row)
{
    return guess->base + (guess->is_decimal ? row->address.decimal : row->address.hex);
}

static void try_guess(struct guess *guess, const struct sheet *sheet, struct image *image)
{
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct sheet_row *row = &g_array_index(sheet->rows, struct sheet_row, i);
        uint64_t address = address_of(guess, row);
        const struct function *function = image_function_at(image, address);
        if ((!function || code_find(code_of(image, function), address) < 0) && !guess->misfits++)
            guess->first_misfit = row;
    }
}

static bool fail_misfit(const struct guess *guess, const struct sheet *sheet, struct image *image,
                        const char *path, GError **error)
{
    uint64_t address = address_of(guess, guess->first_misfit);
    const struct function *function = image_function_at(image, address);
    g_autofree char *where = g_strdup("outside the code");
    const struct code *code = function ? code_of(image, function) : NULL;
    for (uint32_t i = 0; code && i < code->count; i++)
        if (address - code->insns[i].address < code->insns[i].length) {
            g_free(where);
            where = g_strdup_printf("in the middle of the instruction at 0x%" PRIx64,
                                    code->insns[i].address);
        }
    g_autofree char *base = g_strdup_printf(", with the base 0x%" PRIx64 " added,", guess->base);
    return error_fail(error,
                      "line %u: address 0x%" PRIx64 "%s is %s of %s (%u of %u addresses do not "
                      "fit). Give the very file that was profiled, and addresses as in that file, "
                      "not as loaded",
                      guess->first_misfit->line, address, guess->base ? base : "", where, path,
                      guess->misfits, sheet->rows->len);
}

/* As they stand or, failing that, from the start of the module. */
static struct guess best_base(bool is_decimal, uint64_t module_start, const struct sheet *sheet,
                              struct image *image)
{
    struct guess plain = {is_decimal}, relative = {is_decimal, module_start};
    try_guess(&plain, sheet, image);
    if (!plain.misfits || !module_start)
        return plain;
    try_guess(&relative, sheet, image);
    return relative.misfits < plain.misfits ? relative : plain;
}

static bool may_be_decimal(const struct sheet *sheet)
{
    for (guint i = 0; i < sheet->rows->len; i++)
        if (!g_array_index(sheet->rows, struct sheet_row, i).address.may_be_decimal)
            return false;
    return true;
}

static bool choose_guess(struct guess *guess, uint64_t module_start, const struct sheet *sheet,
                         struct image *image, const char *path, GError **error)
{
    *guess = best_base(false, module_start, sheet, image);
    if (may_be_decimal(sheet)) {
        struct guess decimal = best_base(true, module_start, sheet, image);
        const struct sheet_row *first = &g_array_index(sheet->rows, struct sheet_row, 0);
        if (!guess->misfits && !decimal.misfits)
            return error_fail(error,
                              "line %u: the address %" PRIu64 " is ambiguous: all fit %s both as "
                              "decimal and as hex; write them in hex, with 0x",
                              first->line, first->address.decimal, path);
        if (decimal.misfits < guess->misfits)
            *guess = decimal;
    }
    return !guess->misfits || fail_misfit(guess, sheet, image, path, error);
}

uint64_t *sheet_fit(const struct sheet *sheet, struct image *image, GBytes *bytes, const char *path,
                    struct run *run, GError **error)
{
    AUTO(elf_file) *file = elf_file_open(bytes, error);
    if (!file)
        return NULL;
    const GElf_Phdr *first = elf_file_segment(file, PT_LOAD);
    struct guess guess;
    if (!choose_guess(&guess, first ? first->p_vaddr - first->p_offset : 0, sheet, image, path,
                      error))
        return NULL;
    if (guess.base)
        run_notice(run,
                   "The table's addresses fit only as offsets from the start of the module, so "
                   "0x%" PRIx64 " was added to each.",
                   guess.base);

    uint64_t *offsets = g_new(uint64_t, sheet->rows->len);
    for (guint i = 0; i < sheet->rows->len; i++) {
        uint64_t address = address_of(&guess, &g_array_index(sheet->rows, struct sheet_row, i));
        offsets[i] = (uintptr_t)elf_file_at(file, address, 1).data - (uintptr_t)file->view.data;
    }
    return offsets;
}
