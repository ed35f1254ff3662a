/* The macros that stand in for CMOVcc in the agent, beside this processor's own instruction. */
#include "tests/unit/assertions.h"

#include <stdbool.h>

#include <glib.h>

enum { RSI = 4, RDI = 5, REGISTER_COUNT = 15 };
enum { CONDITIONS = 28, SIZES = 3, SOURCES = 4 };
enum { STATUS_FLAGS = 0x8d5 }; /* OF, SF, ZF, AF, PF and CF */

struct state {
    uint64_t registers[REGISTER_COUNT], flags;
};

struct cmov_case {
    void (*run)(struct state *state, const void *code);
    const void *code;
    const char *text;
};

/* From tests/agents/cmov_cases.S. Each ends with a case of zeros. */
extern const struct cmov_case real_cases[], macro_cases[];

/* Returns whether the instruction changed anything. */
static bool compare(size_t index, uint64_t flags)
{
    static const uint64_t memory[] = {0xf1e2d3c4b5a69788, 0x8899aabbccddeeff};
    struct state before = {.flags = flags};
    for (int i = 0; i < REGISTER_COUNT; i++)
        before.registers[i] = 0x9e3779b97f4a7c15 * (i + 1);
    before.registers[RSI] = (uintptr_t)memory;
    before.registers[RDI] = 2;

    struct state real = before, macro = before;
    real_cases[index].run(&real, real_cases[index].code);
    macro_cases[index].run(&macro, macro_cases[index].code);
    assert_int_equal(real.flags & STATUS_FLAGS, flags);
    if (memcmp(&real, &macro, sizeof real) != 0)
        fail_msg("%s differs with the flags %#lx", real_cases[index].text, flags);
    return memcmp(real.registers, before.registers, sizeof real.registers) != 0;
}

static void macros_leave_the_same_registers_and_flags(G_GNUC_UNUSED void **state)
{
    size_t count = 0;
    for (; real_cases[count].run; count++) {
        int changes = 0;
        for (uint64_t flags = 0; flags <= STATUS_FLAGS; flags++)
            if (!(flags & ~STATUS_FLAGS))
                changes += compare(count, flags);
        if (strchr(real_cases[count].text, '('))
            assert_int_not_equal(changes, 0);
    }
    assert_int_equal(count, REGISTER_COUNT * CONDITIONS * SIZES * SOURCES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(macros_leave_the_same_registers_and_flags)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
