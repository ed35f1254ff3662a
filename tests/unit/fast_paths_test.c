/* Each fast path against the plain way of doing the same, on seeded random input. */
#include "tests/unit/binary_fixtures.h"

#include <stdatomic.h>

#include "host/base/bytes.h"
#include "host/base/parallel.h"
#include "host/binary/decoder.h"
#include "host/binary/forms.h"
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
    assert_int_equal(insn_data_address(&insn), data_address);
    assert_int_equal(insn.registers->reads | insn.registers->writes | optional,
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

enum { JOBS = 1000 };

static void count_call(size_t index, void *calls)
{
    ((atomic_int *)calls)[index]++;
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
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remembered_forms_decode_as_zydis_does),
        cmocka_unit_test(many_numbers_read_as_single_ones_do),
        cmocka_unit_test(each_job_runs_once_with_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
