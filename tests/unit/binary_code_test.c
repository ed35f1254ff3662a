/* Instructions, sites and control flow, on the hand-written x86.s and knc.s. */
#include "tests/unit/binary_fixtures.h"

#define GPR(number) (1ULL << (REGISTER_GPR + (number)))
#define VECTOR(number) (1ULL << (REGISTER_VECTOR + (number)))
#define MASK(number) (1ULL << (REGISTER_MASK + (number)))
#define FLAGS (1ULL << REGISTER_FLAGS)

enum { RAX = GPR(0), RCX = GPR(1), RBX = GPR(3), RSP = GPR(4), RSI = GPR(6), RDI = GPR(7) };

struct expected_insn {
    const char *function;
    uint32_t index;
    enum site_kind kind;
    unsigned access;
    uint64_t reads, writes;
};

static void check_insns(const char *fixture, const struct expected_insn *cases, size_t count)
{
    AUTO(image) *image = fixture_open(fixture);
    for (const struct expected_insn *want = cases; want < cases + count; want++) {
        const struct insn *insn = &code_named(image, want->function)->insns[want->index];
        if (insn->kind != want->kind || insn->access != want->access ||
            insn_registers(insn)->reads != want->reads ||
            insn_registers(insn)->writes != want->writes)
            fail_msg("%s: %s, access %u, reads %lx, writes %lx", code_format(image, insn),
                     site_kind_name(insn->kind), insn->access, insn_registers(insn)->reads,
                     insn_registers(insn)->writes);
    }
}

static void x86_instructions_have_their_accesses_and_registers(void **state)
{
    (void)state;
    static const struct expected_insn cases[] = {
        {"_start", 0, SITE_GATHER, ACCESS_READ, RSI | VECTOR(0) | VECTOR(1) | VECTOR(2),
         VECTOR(0) | VECTOR(2)},
        {"_start", 2, SITE_GATHER, ACCESS_READ, RSI | VECTOR(0) | VECTOR(17) | MASK(1),
         VECTOR(0) | MASK(1)},
        {"_start", 3, SITE_SCATTER, ACCESS_WRITE, RSI | VECTOR(0) | VECTOR(1) | MASK(2), MASK(2)},
        {"_start", 4, SITE_PREFETCH, ACCESS_PREFETCH, RSI | VECTOR(1) | MASK(1), 0},
        {"accesses", 0, SITE_PREFETCH, ACCESS_PREFETCH, RDI, 0},
        {"accesses", 1, SITE_LOAD, ACCESS_READ, RDI | RCX, RAX},
        {"accesses", 2, SITE_STORE, ACCESS_WRITE, RDI | RAX, 0},
        {"accesses", 3, SITE_LOAD, ACCESS_READ | ACCESS_WRITE, 0, FLAGS},
        {"accesses", 4, SITE_OTHER, 0, RDI | RCX, RAX},
        {"accesses", 5, SITE_OTHER, 0, 0, 0},
        {"accesses", 6, SITE_STORE, ACCESS_WRITE | ACCESS_STACK, RBX | RSP, RSP},
        {"accesses", 7, SITE_STORE, ACCESS_WRITE, RDI | VECTOR(0) | MASK(1), 0},
        {"accesses", 8, SITE_LOAD, ACCESS_READ, RDI | VECTOR(0) | MASK(1), VECTOR(0)},
        {"accesses", 9, SITE_LOAD, ACCESS_READ, RDI | MASK(1), VECTOR(0)},
        {"accesses", 10, SITE_OTHER, 0, RSI | RAX | FLAGS, RAX},
        {"accesses", 11, SITE_LOAD, ACCESS_READ, RDI | RAX, RAX},
        {"accesses", 12, SITE_LOAD, ACCESS_READ, RDI | VECTOR(3), VECTOR(3)},
        {"accesses", 14, SITE_OTHER, 0, RDI, 0},
    };
    check_insns("x86", cases, G_N_ELEMENTS(cases));
}

static void knc_instructions_have_their_accesses_and_registers(void **state)
{
    (void)state;
    static const struct expected_insn cases[] = {
        {"_start", 1, SITE_GATHER, ACCESS_READ, RSI | VECTOR(0) | VECTOR(1) | MASK(1),
         VECTOR(0) | MASK(1)},
        {"_start", 2, SITE_OTHER, 0, MASK(1), 0},
        {"_start", 4, SITE_OTHER, 0, MASK(1), 0},
        {"_start", 5, SITE_OTHER, 0, VECTOR(26), VECTOR(27)},
        {"unrolled", 1, SITE_PREFETCH, ACCESS_PREFETCH, RSI | VECTOR(1) | MASK(1), 0},
        {"prefetches", 0, SITE_PREFETCH, ACCESS_PREFETCH, RSI | VECTOR(1) | MASK(1), MASK(1)},
        {"prefetches", 4, SITE_PREFETCH, ACCESS_PREFETCH, RSI, 0},
        {"registers", 0, SITE_OTHER, 0, MASK(1) | MASK(2), MASK(1)},
        {"registers", 1, SITE_STORE, ACCESS_WRITE, RSI | VECTOR(0), 0},
        {"registers", 2, SITE_OTHER, 0, VECTOR(0) | VECTOR(1), VECTOR(3)},
        {"registers", 3, SITE_OTHER, 0, VECTOR(0) | VECTOR(1) | VECTOR(3) | MASK(1), VECTOR(3)},
        {"registers", 4, SITE_OTHER, 0, VECTOR(0) | VECTOR(1) | VECTOR(3), VECTOR(3)},
        {"registers", 5, SITE_LOAD, ACCESS_READ, RSI | VECTOR(3), VECTOR(3)},
        {"registers", 6, SITE_OTHER, 0, VECTOR(1) | VECTOR(3) | MASK(1) | MASK(2),
         VECTOR(3) | MASK(2)},
    };
    check_insns("knc", cases, G_N_ELEMENTS(cases));
}

static void only_a_fixed_operand_has_a_data_address(void **state)
{
    (void)state;
    AUTO(image) *image = fixture_open("x86");
    const struct code *code = code_named(image, "accesses");
    /* The counter is all of the data segment. */
    assert_non_null(image_bytes_at(image, insn_data_address(&code->insns[3]), 4));
    assert_null(image_bytes_at(image, insn_data_address(&code->insns[3]), 5));
    assert_int_equal(insn_data_address(&code->insns[1]), 0);
    assert_int_equal(insn_data_address(&code->insns[13]), 0);
}

static void each_knc_loop_is_one_site(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"_start", "0111156"},    {"single", "002"},        {"unrolled", "044444444444444f"},
        {"interleaved", "01014"}, {"prefetches", "000045"}, {"back_to_back", "000044448888c"},
    };
    AUTO(image) *image = fixture_open("knc");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct code *code = code_named(image, cases[i][0]);
        g_autoptr(GString) sites = g_string_new(NULL);
        for (uint32_t j = 0; j < code->count; j++)
            g_string_append_printf(sites, "%x", code->insns[j].site);
        assert_string_equal(sites->str, cases[i][1]);
    }
}

static void assert_gathers(const char *fixture, const char *expected)
{
    AUTO(image) *image = fixture_open(fixture);
    g_autoptr(GArray) sites = gathers_find(image);
    g_autoptr(GString) text = g_string_new(isa_name(image_isa(image)));
    for (guint i = 0; i < sites->len; i++) {
        const struct gather_site *site = &g_array_index(sites, struct gather_site, i);
        const struct function *function = image_function_at(image, site->address);
        assert_true(code_find(code_of(image, function), site->address) >= 0);
        g_string_append_printf(text, ", %s:%u %u %s", image_function_name(image, function),
                               image_place_at(image, site->address).line, site->instructions,
                               site_kind_name(site->kind));
    }
    assert_string_equal(text->str, expected);
}

static void all_gathers_are_found_and_nothing_else(void **state)
{
    (void)state;
    assert_gathers("knc", "k1om, _start:11 2 gather, single:20 1 gather, unrolled:30 9 gather, "
                          "back_to_back:40 2 gather, back_to_back:41 2 gather, "
                          "back_to_back:42 2 scatter, interleaved:50 1 gather, "
                          "interleaved:50 1 gather");
    assert_gathers("x86", "x86-64, _start:0 1 gather, _start:0 1 gather, _start:0 1 gather, "
                          "_start:0 1 scatter, _start:0 1 gather, table_inside:0 1 gather, "
                          "after_table:0 1 gather, huge:0 1 gather");
    assert_gathers("knc-as-x86", "x86-64");
}

static void assert_edges(const struct code *code,
                         struct index_list (*edges)(const struct code *, uint32_t),
                         const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < code->count; i++) {
        struct index_list list = edges(code, i);
        for (uint32_t j = 0; j < list.count; j++)
            g_string_append_printf(text, "%u", index_at(list, j));
        g_string_append_c(text, ';');
    }
    assert_string_equal(text->str, expected);
}

static void edges_follow_branches_and_switches_but_not_padding(void **state)
{
    (void)state;
    AUTO(image) *x86 = fixture_open("x86");
    const struct code *code = code_named(x86, "switch");
    assert_edges(code, code_successors, "1;28;46;;5;8;7;86;;");
    assert_edges(code, code_predecessors, ";0;1;;2;4;72;6;157;");
    assert_int_equal(code_find(code, code->insns[4].address), 4);
    assert_int_equal(code_find(code, code->insns[4].address + 1), -1);

    AUTO(image) *knc = fixture_open("knc");
    assert_edges(code_named(knc, "_start"), code_successors, "1;2;35;4;51;6;;");
}

static void assert_format(const char *fixture, const char *function, uint32_t index,
                          const char *expected)
{
    AUTO(image) *image = fixture_open(fixture);
    g_autofree char *text = code_format(image, &code_named(image, function)->insns[index]);
    assert_string_equal(text, expected);
}

static void instructions_print_in_att_syntax(void **state)
{
    (void)state;
    assert_format("knc", "_start", 1, "vgatherdpd (%rsi,%zmm1,8), %zmm0 {%k1}");
    assert_format("knc", "_start", 5, "vpshufd $0x44, %zmm26, %zmm27");
    assert_format("x86", "accesses", 15, "call *%rax");
    assert_format("x86", "table_inside", 1, "(bad)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_instructions_have_their_accesses_and_registers),
        cmocka_unit_test(knc_instructions_have_their_accesses_and_registers),
        cmocka_unit_test(only_a_fixed_operand_has_a_data_address),
        cmocka_unit_test(each_knc_loop_is_one_site),
        cmocka_unit_test(all_gathers_are_found_and_nothing_else),
        cmocka_unit_test(edges_follow_branches_and_switches_but_not_padding),
        cmocka_unit_test(instructions_print_in_att_syntax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
