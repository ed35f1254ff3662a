
#include "tests/unit/assertions.h"

#include <glib.h>

#include "host/capture/address_spaces.h"

enum { PAGE = 4096, PAGES = 8, PROCESSES = 4, STEPS = 300, SECOND = 1000000000 };

struct step {
    enum { MAP, FORK, EXEC } kind;
    int32_t pid, parent;
    struct mapping mapping;
    void *after[PROCESSES][PAGES]; /* the truth, kept by replaying the steps in order */
};

static void invent(GRand *random, struct step *step, const struct step *before)
{
    if (before)
        *step = *before;
    int dice = g_rand_int_range(random, 0, 10), first = g_rand_int_range(random, 0, PAGES);
    int count = g_rand_int_range(random, 1, PAGES - first + 1);
    step->kind = dice < 8 ? MAP : dice == 8 ? FORK : EXEC;
    step->pid = g_rand_int_range(random, 0, PROCESSES);
    step->parent = (step->pid + g_rand_int_range(random, 1, PROCESSES)) % PROCESSES;
    step->mapping = (struct mapping){(uint64_t)first * PAGE, (uint64_t)count * PAGE, 0, step};
    for (int page = 0; page < PAGES; page++) {
        void **held = &step->after[step->pid][page];
        if (step->kind != MAP)
            *held = step->kind == FORK ? step->after[step->parent][page] : NULL;
        else if (page >= first && page < first + count)
            *held = step;
    }
}

static void add(struct address_spaces *spaces, const struct step *step, uint64_t time)
{
    if (step->kind == MAP)
        address_spaces_map(spaces, step->pid, time, &step->mapping);
    else if (step->kind == FORK)
        address_spaces_fork(spaces, step->pid, time, step->parent);
    else
        address_spaces_exec(spaces, step->pid, time);
}

static void the_order_of_arrival_does_not_matter(G_GNUC_UNUSED void **state)
{
    enum { BATCH = 10 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 30; trial++) {
        g_autofree struct step *steps = g_new0(struct step, STEPS);
        AUTO(address_spaces) *spaces = address_spaces_new();
        for (int i = 0; i < STEPS; i++)
            invent(random, &steps[i], i ? &steps[i - 1] : NULL);
        for (int added = 0; added < STEPS; added++) {
            int i = added / BATCH * BATCH + added * 7 % BATCH;
            add(spaces, &steps[i], (uint64_t)i * SECOND);
            for (int query = 0; query < 20; query++) {
                int when = g_rand_int_range(random, 0, added + 1);
                int pid = g_rand_int_range(random, 0, PROCESSES);
                int page = g_rand_int_range(random, 0, PAGES);
                const struct mapping *found =
                    address_spaces_find(spaces, pid, (uint64_t)when * SECOND + 1, page * PAGE + 5);
                if (when < (added + 1) / BATCH * BATCH)
                    assert_ptr_equal(found ? found->file : NULL, steps[when].after[pid][page]);
            }
        }
    }
}

static void a_clock_that_lags_by_a_tick_still_finds_the_mapping(G_GNUC_UNUSED void **state)
{
    AUTO(address_spaces) *spaces = address_spaces_new();
    address_spaces_map(spaces, 1, SECOND, &(struct mapping){0, PAGE});
    assert_non_null(address_spaces_find(spaces, 1, SECOND - 10000000, 5));
    assert_null(address_spaces_find(spaces, 1, SECOND / 2, 5));
}

static void an_answer_holds_only_between_the_changes_around_it(G_GNUC_UNUSED void **state)
{
    AUTO(address_spaces) *spaces = address_spaces_new();
    address_spaces_map(spaces, 1, SECOND, &(struct mapping){0, PAGE, 1});
    assert_int_equal(address_spaces_find(spaces, 1, 3ULL * SECOND, 5)->offset, 1);
    address_spaces_map(spaces, 1, 2ULL * SECOND, &(struct mapping){0, PAGE, 2});
    for (int turn = 0; turn < 2; turn++) {
        assert_int_equal(address_spaces_find(spaces, 1, 2ULL * SECOND, 5)->offset, 2);
        assert_int_equal(address_spaces_find(spaces, 1, 2ULL * SECOND - 1, 5)->offset, 1);
    }
    assert_null(address_spaces_find(spaces, 1, SECOND / 2, 5));
}

static void a_long_history_may_arrive_backwards(G_GNUC_UNUSED void **state)
{
    enum { MAPS = 200000 };
    AUTO(address_spaces) *spaces = address_spaces_new();
    for (uint64_t i = MAPS; i > 0; i--)
        address_spaces_map(spaces, 1, i * SECOND, &(struct mapping){0, PAGE, i});
    for (uint64_t i = 1; i <= MAPS; i++)
        assert_int_equal(address_spaces_find(spaces, 1, i * SECOND + 1, 5)->offset, i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_arrival_does_not_matter),
        cmocka_unit_test(an_answer_holds_only_between_the_changes_around_it),
        cmocka_unit_test(a_long_history_may_arrive_backwards),
        cmocka_unit_test(a_clock_that_lags_by_a_tick_still_finds_the_mapping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
