/* Each fast path against the plain way of doing the same, on seeded random input. */
#include "tests/unit/binary_fixtures.h"

#include <stdatomic.h>

#include "host/base/bytes.h"
#include "host/base/order.h"
#include "host/base/parallel.h"
#include "host/base/sorting.h"
#include "host/binary/decoder.h"
#include "host/binary/forms.h"
#include "host/binary/names.h"
#include "host/binary/raw_insn.h"

enum { LONGEST_INSN = 15 };

static void fill_randomly(GRand *random, uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = g_rand_int(random);
}

static uint64_t bit_of(ZydisRegister name)
{
    return raw_register(name) == NO_REGISTER ? 0 : 1ULL << raw_register(name);
}

static void check_against_zydis(enum isa isa, struct span bytes, uint64_t address)
{
    struct insn insn;
    struct raw_insn raw;
    enum role role = decoder_decode(isa, bytes, address, &insn);
    if (!raw_decode(isa, bytes, &raw)) {
        assert_int_equal(insn.length, 1);
        assert_int_equal(insn.flow, FLOW_STOP);
        return;
    }
    uint64_t target = 0, data_address = 0, registers = 0;
    for (unsigned i = 0; role != ROLE_FILLER && i < raw.decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &raw.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            registers |= bit_of(operand->reg.value);
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            target = address + raw.decoded.length + operand->imm.value.s;
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        registers |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
        if (operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS)
            ZydisCalcAbsoluteAddress(&raw.decoded, operand, address, &data_address);
    }
    const uint64_t optional = 1ULL << REGISTER_FLAGS | 1ULL << REGISTER_MASK;
    assert_int_equal(insn.length, raw.decoded.length);
    assert_int_equal(insn_target(&insn), target);
    if (raw.decoded.raw.disp.size < 64)
        assert_int_equal(insn_data_address(&insn), data_address);
    else /* it may be further off than an instruction can note */
        assert_int_equal((uint32_t)insn_data_address(&insn), (uint32_t)data_address);
    assert_int_equal(insn_registers(&insn)->reads | insn_registers(&insn)->writes | optional,
                     registers | optional);
}

/* Each instruction comes again with more and more of its end changed, and then cut short. There
 * are enough to fill the store of forms. */
static void remembered_forms_decode_as_zydis_does(void **state)
{
    (void)state;
    static const char *const starts[] = {"",         "\x48",     "\x67",         "\x0f",
                                         "\x0f\x0f", "\x66\x0f", "\xc4\xe3\x79", "\x62\xf1",
                                         "\xc5",     "\x8f\xe8", "\x67\x8b\x05", "\x8b\x04\x25"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned remembered = 0;
    for (unsigned round = 0; round < 40000; round++) {
        enum isa isa = round % 5 ? ISA_X86_64 : ISA_K1OM;
        const char *start = starts[round % G_N_ELEMENTS(starts)];
        uint8_t bytes[LONGEST_INSN];
        fill_randomly(random, bytes, sizeof bytes);
        memcpy(bytes, start, strlen(start)); /* NOLINT(bugprone-not-null-terminated-result) */
        for (size_t kept = 8; kept > strlen(start); kept--) {
            fill_randomly(random, bytes + kept, sizeof bytes - kept);
            struct span whole = {bytes, sizeof bytes};
            remembered += forms_find(isa, whole) != NULL;
            check_against_zydis(isa, whole, (uint64_t)g_rand_int(random) << 8);
            check_against_zydis(isa, span_first(whole, kept), 0x401000);
        }
    }
    assert_true(remembered > 40000);
}

static void many_numbers_read_as_single_ones_do(void **state)
{
    (void)state;
    enum { MOST = 400 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 3000; round++) {
        size_t size = g_rand_int_range(random, 1, MOST), count = g_rand_int_range(random, 0, MOST);
        g_autofree uint8_t *bytes = g_malloc(size);
        fill_randomly(random, bytes, size);
        for (size_t i = 0; i < size; i++)
            bytes[i] &= g_rand_int_range(random, 0, 10) < round % 10 ? 0xff : 0x7f;
        struct cursor many = cursor_over(bytes, size), single = many;
        g_autofree uint64_t *values = g_new(uint64_t, count);
        cursor_numbers(&many, values, count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(values[i], cursor_number(&single));
        assert_ptr_equal(many.at, single.at);
        assert_int_equal(many.failed, single.failed);
    }
}

static void skipped_numbers_end_where_read_ones_do(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);
        int stored = g_rand_int_range(random, 0, 200), count = g_rand_int_range(random, 0, 220);
        for (int i = 0; i < stored; i++)
            bytes_add_number(bytes,
                             UINT64_MAX >> (63 - g_rand_int_range(random, 0, round % 64 + 1)));
        struct cursor skipped = cursor_over(bytes->data, bytes->len), single = skipped;
        cursor_skip_numbers(&skipped, count);
        for (int i = 0; i < count; i++)
            cursor_number(&single);
        assert_ptr_equal(skipped.at, single.at);
        assert_int_equal(skipped.failed, count > stored);
    }
}

static void digits_sort_as_a_stable_comparison_does(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 400; round++) {
        guint words = 1 + round % 5, count = g_rand_int_range(random, 1, 300);
        g_autoptr(GArray) items = g_array_new(false, false, words * sizeof(uint64_t));
        uint64_t *all = (uint64_t *)g_array_set_size(items, count)->data, mask;
        fill_randomly(random, (uint8_t *)all, sizeof *all * count * words);
        fill_randomly(random, (uint8_t *)&mask, sizeof mask);
        for (size_t i = 0; i < count; i++)
            all[i * words] &= mask << round % 64;
        g_autoptr(GArray) expected = g_array_copy(items);
        g_array_sort(expected, order_uint64s);
        sort_by_key(all, count, words * sizeof *all);
        assert_memory_equal(all, expected->data, sizeof *all * count * words);
    }
}

static void arranging_leaves_the_named_items_in_order(G_GNUC_UNUSED void **state)
{
    enum { MOST = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(GArray) items = g_array_new(false, false, sizeof(uint32_t));
        struct keyed order[MOST];
        for (uint32_t i = 0; i <= (uint32_t)round % MOST; i++) {
            g_array_append_val(items, i);
            order[i] = (struct keyed){g_rand_int(random), i};
        }
        sort_keyed(order, items->len);
        guint kept = g_rand_int_range(random, 0, (int)items->len + 1);
        sort_arrange(items, order, kept);
        assert_int_equal(items->len, kept);
        for (guint i = 0; i < kept; i++)
            assert_int_equal(g_array_index(items, uint32_t, i), order[i].index);
    }
}

static void no_part_of_a_name_is_ruled_out(G_GNUC_UNUSED void **state)
{
    static const char *const symbols[] = {
        "_ZN4llvm14FoldingSetBase15GrowBucketCountEj.cold", "_ZNSsC1ERKSs", "_ZdlPvm",
        "_ZThn8_N12_GLOBAL__N_14Grid5relaxB5cxx11IdEEvT_", "_ZZ4mainENKUlvE_clEv._omp_fn.0"};
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        g_autofree char *name = name_for_display(symbols[i], (struct name_context){0});
        for (const char *start = name; *start; start++)
            if (!name_may_hold(symbols[i], start))
                fail_msg("%s holds %s", name, start);
        assert_false(name_may_hold(symbols[i], "llvm::Value"));
    }
}

enum { PIECE = 24 };

static bool copy_piece(void *source, size_t piece, uint8_t *out)
{
    const struct span *bytes = source;
    memcpy(out, bytes->data + piece * PIECE, MIN(PIECE, bytes->size - piece * PIECE));
    return true;
}

static struct lazy_bytes *in_pieces(GBytes *bytes)
{
    struct span whole = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    size_t count = (whole.size + PIECE - 1) / PIECE;
    uint64_t *starts = g_new(uint64_t, count + 1);
    for (size_t i = 0; i <= count; i++)
        starts[i] = MIN(i * PIECE, whole.size);
    return lazy_bytes_new(starts, count, copy_piece, g_memdup2(&whole, sizeof whole));
}

static char *describe_image(struct image *image)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GArray) gathers = gathers_find(image);
    g_string_append_printf(text, "%u gathers\n", gathers->len);
    g_autoptr(GPtrArray) functions = all_functions(image);
    for (guint i = 0; i < functions->len; i++) {
        g_string_append_printf(text, "%s\n", image_function_name(image, functions->pdata[i]) ?: "");
        const struct code *code = code_of(image, functions->pdata[i]);
        for (const struct insn *insn = code->insns; insn < code->insns + code->count; insn++) {
            struct source_place place = image_place_at(image, insn->address);
            g_autofree char *assembly = code_format(image, insn);
            g_string_append_printf(text, "%s %s %u %s\n", assembly, place.file ?: "", place.line,
                                   place.inlined ?: "");
        }
    }
    return g_string_free(text, false);
}

/* A byte that is read without being asked for would be 0. */
static void an_image_in_pieces_reads_as_a_whole_one(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {"gcc",        "gcc-dwarf2",     "clang",       "spmv.mic",
                                        "compressed", "compressed-gnu", "stripped.so", "indices"};
    g_setenv("MICPROF_THREADS", "1", true);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) bytes = fixture_bytes(names[i]);
        AUTO(image) *whole = open_alone(bytes, NULL);
        AUTO(image) *lazy =
            image_open_lazy((struct lazy_bytes *[IMAGE_PART_COUNT]){in_pieces(bytes)}, NULL);
        g_autofree char *expected = describe_image(whole), *found = describe_image(lazy);
        assert_string_equal(found, expected);
        assert_true(g_bytes_equal(image_file(lazy), bytes));
    }
}

enum { JOBS = 1000 };

static void count_call(size_t index, void *calls)
{
    ((atomic_int *)calls)[index]++;
}

/* The last count is of the jobs that have finished. */
static void finish_call(size_t index, void *context)
{
    atomic_int *calls = context;
    if (calls[index] == 2 && calls[JOBS] == (int)index)
        calls[JOBS]++;
}

static void each_job_runs_once_with_any_number_of_threads(void **state)
{
    (void)state;
    static const char *const settings[] = {"1", "2", "7", "100000", "0", "many"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_setenv("MICPROF_THREADS", settings[i], true);
        atomic_int calls[JOBS + 1] = {0};
        parallel_for(0, count_call, calls);
        parallel_for(JOBS, count_call, calls);
        for (size_t job = 0; job <= JOBS; job++)
            assert_int_equal(calls[job], job < JOBS);
        parallel_in_order(JOBS, SIZE_MAX, count_call, finish_call, calls);
        assert_int_equal(calls[JOBS], JOBS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remembered_forms_decode_as_zydis_does),
        cmocka_unit_test(many_numbers_read_as_single_ones_do),
        cmocka_unit_test(skipped_numbers_end_where_read_ones_do),
        cmocka_unit_test(digits_sort_as_a_stable_comparison_does),
        cmocka_unit_test(arranging_leaves_the_named_items_in_order),
        cmocka_unit_test(no_part_of_a_name_is_ruled_out),
        cmocka_unit_test(an_image_in_pieces_reads_as_a_whole_one),
        cmocka_unit_test(each_job_runs_once_with_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
