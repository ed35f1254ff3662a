/* The model's caches, against counts worked out on paper and against a plain reference. */

#include "tests/unit/assertions.h"

#include <glib.h>

#include "mic_agent/model/tlb.h"

enum { L1_LINES = L1_SETS * SET_WAYS, L2_LINES = L2_SETS * SET_WAYS };

static struct card card;
static uint64_t counts[COUNT_LIMIT];

static int clear(void **state)
{
    (void)state;
    card_clear(&card);
    memset(&card, 0, sizeof card);
    memset(counts, 0, sizeof counts);
    return 0;
}

/* What has been counted since the last look. */
static uint64_t taken(enum model_count count)
{
    uint64_t value = counts[count];
    counts[count] = 0;
    return value;
}

static uint32_t line_at(unsigned number)
{
    return line_of((uint64_t)number * LINE_SIZE);
}

static void read_line(unsigned core, unsigned number)
{
    if (!card_read_hits(card_core(&card, core), line_at(number)))
        card_read(&card.cores[core], line_at(number), counts);
}

static void write_line(unsigned core, unsigned number)
{
    if (!card_write_hits(card_core(&card, core), line_at(number)))
        card_write(&card.cores[core], line_at(number), counts);
}

static void fetch_line(unsigned core, unsigned number)
{
    if (!card_fetch_hits(card_core(&card, core), line_at(number)))
        card_fetch(&card.cores[core], line_at(number), counts);
}

static void sweep(void (*touch)(unsigned, unsigned), unsigned core, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        touch(core, first + i);
}

static void a_set_replaces_as_a_list_in_order_of_use_does(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GQueue) list = g_queue_new();
    struct set set = {0};
    for (int i = 0; i < 100000; i++) {
        uint32_t tag = (uint32_t)g_rand_int_range(random, 1, 14) * PAGE_LINES;
        bool was_there = g_queue_remove(list, GUINT_TO_POINTER(tag));
        if (g_rand_int_range(random, 0, 4) == 0) {
            assert_int_equal(set_remove(&set, tag), was_there);
            continue;
        }
        assert_int_equal(set_use(&set, tag), was_there);
        g_queue_push_head(list, GUINT_TO_POINTER(tag));
        if (list->length > SET_WAYS)
            g_queue_pop_tail(list);
    }
}

static void a_cache_holds_exactly_its_size(void **state)
{
    const struct {
        void (*touch)(unsigned, unsigned);
        unsigned lines, sets;
        enum model_count miss;
    } caches[] = {{read_line, L1_LINES, L1_SETS, COUNT_DATA_READ_MISS},
                  {write_line, L1_LINES, L1_SETS, COUNT_DATA_WRITE_MISS},
                  {fetch_line, L1_LINES, L1_SETS, COUNT_CODE_CACHE_MISS},
                  {read_line, L2_LINES, L2_SETS, COUNT_L2_DATA_READ_MISS_MEM_FILL},
                  {fetch_line, L2_LINES, L2_SETS, COUNT_L2_CODE_READ_MISS_MEM_FILL}};
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
        for (unsigned more = 0; more <= caches[i].sets; more += caches[i].sets) {
            clear(state);
            sweep(caches[i].touch, 0, 0, caches[i].lines + more);
            assert_int_equal(taken(caches[i].miss), caches[i].lines + more);
            sweep(caches[i].touch, 0, 0, caches[i].lines + more);
            assert_int_equal(taken(caches[i].miss), more ? caches[i].lines + more : 0);
        }
    }
}

static void hot_lines_outlast_a_stream(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 4 * L2_LINES; i++) {
        fetch_line(0, 1);
        read_line(0, 0);
        read_line(0, 100 + i);
    }
    assert_int_equal(taken(COUNT_L2_DATA_READ_MISS_MEM_FILL), 4 * L2_LINES + 1);
    assert_int_equal(taken(COUNT_CODE_CACHE_MISS), 1);

    /* Code that no longer runs leaves L2, and so L1. */
    sweep(read_line, 0, 100, 2 * L2_LINES);
    fetch_line(0, 1);
    assert_int_equal(taken(COUNT_CODE_CACHE_MISS), 1);
}

static void a_line_comes_from_whichever_core_has_it(void **state)
{
    (void)state;
    write_line(0, 5);
    assert_int_equal(taken(COUNT_L2_DATA_WRITE_MISS_MEM_FILL), 1);
    read_line(1, 5);
    read_line(60, 5);
    fetch_line(2, 5);
    assert_int_equal(taken(COUNT_L2_DATA_READ_MISS_CACHE_FILL), 2);
    assert_int_equal(taken(COUNT_L2_CODE_READ_MISS_CACHE_FILL), 1);
    assert_int_equal(taken(COUNT_SNP_HITM_L2), 1);

    write_line(0, 5); /* it has the data, and only takes it from the others */
    assert_int_equal(taken(COUNT_L2_DATA_WRITE_MISS_CACHE_FILL), 0);
    write_line(60, 5);
    assert_int_equal(taken(COUNT_L2_DATA_WRITE_MISS_CACHE_FILL), 1);

    sweep(read_line, 60, 100, 2 * L2_LINES);
    assert_int_equal(taken(COUNT_L2_VICTIM_REQ_WITH_DATA), 1);
    taken(COUNT_L2_DATA_READ_MISS_MEM_FILL);
    read_line(1, 5);
    assert_int_equal(taken(COUNT_L2_DATA_READ_MISS_MEM_FILL), 1);
}

static bool holds(const struct set *sets, unsigned set_count, unsigned number)
{
    return set_match(&sets[line_at(number) % set_count], line_at(number));
}

/* The directory must say what a look into every L2 would, and each L2 must hold what its L1s do. */
static void random_traffic_keeps_the_caches_coherent_and_inclusive(void **state)
{
    (void)state;
    enum { CORES = 5 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    card.prefetches = true;
    for (int i = 0; i < 200000; i++) {
        unsigned core = g_rand_int_range(random, 0, CORES), kind = g_rand_int_range(random, 0, 4);
        unsigned number =
            g_rand_int_range(random, 0, 24) * L2_SETS + g_rand_int_range(random, 0, 6);
        bool is_here = holds(card_core(&card, core)->l2, L2_SETS, number), is_elsewhere = false;
        for (unsigned other = 0; other < CORES; other++) {
            const struct core *each = card_core(&card, other);
            bool is_in_l2 = holds(each->l2, L2_SETS, number);
            assert_true(is_in_l2 || !(holds(each->data, L1_SETS, number) ||
                                      holds(each->code, L1_SETS, number)));
            is_elsewhere |= other != core && is_in_l2;
        }

        (kind == 0 ? write_line : kind == 1 ? fetch_line : read_line)(core, number);
        enum model_count fill = kind == 0   ? COUNT_L2_DATA_WRITE_MISS_MEM_FILL
                                : kind == 1 ? COUNT_L2_CODE_READ_MISS_MEM_FILL
                                            : COUNT_L2_DATA_READ_MISS_MEM_FILL;
        assert_int_equal(taken(fill), !is_here && !is_elsewhere);
        assert_int_equal(taken(fill + 1), !is_here && is_elsewhere);
        for (unsigned other = 0; kind == 0 && other < CORES; other++)
            assert_int_equal(holds(card.cores[other].l2, L2_SETS, number), other == core);
    }
}

static void streams_are_prefetched_to_the_end_of_their_page(void **state)
{
    (void)state;
    card.prefetches = true;
    for (unsigned line = 0; line < PAGE_LINES; line++)
        for (unsigned stream = 0; stream < 3; stream++)
            (stream ? read_line : write_line)(0, stream * 1000 * PAGE_LINES + line);
    assert_int_equal(taken(COUNT_L2_DATA_WRITE_MISS_MEM_FILL), 2);
    assert_int_equal(taken(COUNT_L2_DATA_READ_MISS_MEM_FILL), 4);
    assert_int_equal(taken(COUNT_HWP_L2MISS), 3 * (PAGE_LINES - 2));
    assert_false(holds(card.cores[0].l2, L2_SETS, PAGE_LINES));
}

static void only_whole_frames_become_huge_pages(void **state)
{
    (void)state;
    static struct page_sizes sizes;
    page_sizes_set(&sizes, HUGE_PAGE_SIZE / 2, 3ULL * HUGE_PAGE_SIZE, true);
    page_sizes_set(&sizes, 2ULL * HUGE_PAGE_SIZE + 4096, 4096, false);
    for (uint64_t frame = 0; frame < 4; frame++)
        assert_int_equal(page_sizes_is_huge(&sizes, line_of(frame * HUGE_PAGE_SIZE)), frame == 1);

    struct tlb tlb = {0};
    for (int pass = 0; pass < 2; pass++)
        for (uint64_t address = 0; address < 2ULL * HUGE_PAGE_SIZE; address += 4096)
            tlb_translate(&tlb, &sizes, line_of(address), counts);
    assert_int_equal(taken(COUNT_DATA_PAGE_WALK), 2 * 512 + 1);
    assert_int_equal(taken(COUNT_LONG_DATA_PAGE_WALK), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_replaces_as_a_list_in_order_of_use_does),
        cmocka_unit_test_teardown(a_cache_holds_exactly_its_size, clear),
        cmocka_unit_test_teardown(hot_lines_outlast_a_stream, clear),
        cmocka_unit_test_teardown(a_line_comes_from_whichever_core_has_it, clear),
        cmocka_unit_test_teardown(random_traffic_keeps_the_caches_coherent_and_inclusive, clear),
        cmocka_unit_test_teardown(streams_are_prefetched_to_the_end_of_their_page, clear),
        cmocka_unit_test_teardown(only_whole_frames_become_huge_pages, clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
