/* The classifier, against known patterns and a plain recount. */
#include "tests/unit/assertions.h"

#include <sys/mman.h>
#include <unistd.h>

#include "host/capture/capture.h"

enum { BASE = 1 << 30, ALL = 0xffff, TRIALS = 2000 };

static struct shape_execution strided(uint64_t base, int64_t stride, uint32_t mask)
{
    struct shape_execution execution = {.mask = mask, .lanes = 8, .element_size = 8};
    for (unsigned lane = 0; lane < execution.lanes; lane++)
        execution.addresses[lane] = mask >> lane & 1 ? base + lane * stride : 12345 * lane * lane;
    return execution;
}

static struct shape_execution random_in(GRand *random, unsigned lanes, unsigned bytes)
{
    struct shape_execution execution = {.mask = ALL, .lanes = lanes, .element_size = 4};
    for (unsigned lane = 0; lane < lanes; lane++)
        execution.addresses[lane] = BASE + 4 * g_rand_int_range(random, 0, bytes / 4);
    return execution;
}

/* Three executions, each `step` bytes on from the last. */
static struct shape walk(int64_t stride, uint32_t mask, int64_t step)
{
    struct shape shape = {0};
    struct shape_trail trail = {0};
    for (int i = 0; i < 3; i++) {
        struct shape_execution execution = strided(BASE + i * step, stride, mask);
        shape_add(&shape, &trail, &execution);
    }
    return shape;
}

static void even_patterns_hold_under_any_mask(void **state)
{
    (void)state;
    static const int64_t strides[] = {0, 8, -8, 24, 4096, -520};
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        enum shape_pattern pattern = i == 0   ? SHAPE_UNIFORM
                                     : i == 1 ? SHAPE_CONTIGUOUS
                                              : SHAPE_STRIDED;
        for (uint32_t mask = 0; mask < 256; mask++) {
            struct shape shape = walk(strides[i], mask, 64);
            int active = __builtin_popcount(mask);
            assert_int_equal(shape_main_pattern(&shape), active < 2 ? SHAPE_UNKNOWN : pattern);
            assert_int_equal(shape.active_lanes, 3 * active);
            assert_int_equal(shape.empty, active ? 0 : 3);
            assert_int_equal(shape_has_stride(&shape), active > 1 && pattern == SHAPE_STRIDED);
            if (shape_has_stride(&shape))
                assert_int_equal(shape.stride, strides[i]);
        }
    }
}

static void uneven_patterns_are_told_apart_at_every_width(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned lanes = 2; lanes <= SHAPE_LANE_LIMIT; lanes++) {
        struct shape near = {0}, far = {0};
        struct shape_trail near_trail = {0}, far_trail = {0};
        for (int i = 0; i < TRIALS; i++) {
            struct shape_execution execution = random_in(random, lanes, 128);
            shape_add(&near, &near_trail, &execution);
            execution = random_in(random, lanes, 1 << 26);
            shape_add(&far, &far_trail, &execution);
        }
        assert_true(near.executions[SHAPE_CLUSTERED] > TRIALS * 0.9);
        assert_true(far.executions[SHAPE_RANDOM] > TRIALS * 0.99);
    }
}

static unsigned count_blocks(const struct shape_execution *execution, unsigned size)
{
    g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
    for (unsigned lane = 0; lane < execution->lanes; lane++)
        for (unsigned byte = 0; byte < execution->element_size; byte++)
            if (execution->mask >> lane & 1)
                g_hash_table_add(blocks, (void *)((execution->addresses[lane] + byte) / size));
    return g_hash_table_size(blocks);
}

static void lines_and_pages_match_a_recount_and_parts_add_up(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct shape whole = {0}, merged = {0};
    struct shape_trail trail = {0}, same_trail = {0};
    for (int i = 0; i < TRIALS; i++) {
        struct shape_execution execution = random_in(random, 1 + i % 16, 64 << i % 13);
        execution.element_size = 8; /* so some straddle */
        execution.mask = g_rand_int(random);
        execution.backing = i % 3;
        struct shape part = {0};
        shape_add(&part, &trail, &execution);
        assert_int_equal(part.lines, count_blocks(&execution, SHAPE_LINE_SIZE));
        assert_int_equal(part.pages, count_blocks(&execution, SHAPE_PAGE_SIZE));
        shape_merge(&merged, &part);
        shape_add(&whole, &same_trail, &execution);
    }
    assert_memory_equal(&merged, &whole, sizeof whole);
}

/* Four lanes of four take a shorter way, which the same lanes among eight do not. */
static void four_lanes_count_as_any_others_do(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct shape four = {0}, eight = {0};
    struct shape_trail four_trail = {0}, eight_trail = {0};
    for (int i = 0; i < 10 * TRIALS; i++) {
        struct shape_execution execution = strided(BASE, 8LL * (i % 3), 15);
        for (unsigned lane = 0; lane < 4; lane++)
            execution.addresses[lane] += 8ULL * g_rand_int_range(random, 0, 1 << i / 100 % 20);
        shape_add(&eight, &eight_trail, &execution);
        execution.lanes = 4;
        shape_add(&four, &four_trail, &execution);
        assert_int_equal(four_trail.lines[four_trail.last].distinct,
                         eight_trail.lines[eight_trail.last].distinct);
    }
    four.lanes = eight.lanes;
    assert_memory_equal(&four, &eight, sizeof four);
}

static void successive_executions_revisit_stream_or_jump(void **state)
{
    (void)state;
    struct shape revisits = walk(4096, ALL, 8), streams = walk(4096, ALL, 64);
    struct shape jumps = walk(4096, ALL, 1 << 20);
    assert_int_equal(revisits.followers, 2);
    assert_int_equal(revisits.new_lines, 0);
    assert_int_equal(streams.new_lines, 16);
    assert_int_equal(streams.far_lines + streams.new_pages, 0);
    assert_int_equal(jumps.far_lines, 16);
    assert_int_equal(jumps.new_pages, 16);
    assert_int_equal(jumps.travel, (2 << 20) / SHAPE_LINE_SIZE);
    assert_int_equal(jumps.lowest, BASE);
    assert_int_equal(jumps.highest, BASE + (2 << 20) + 7 * 4096 + 7);
    assert_int_equal(jumps.spread, 3 * (7 * 64 + 1));
}

static void strides_that_vary_give_no_stride(void **state)
{
    (void)state;
    struct shape shape = walk(24, ALL, 0), other = walk(32, ALL, 0);
    shape_merge(&shape, &other);
    assert_int_equal(shape_main_pattern(&shape), SHAPE_STRIDED);
    assert_false(shape_has_stride(&shape));
}

static void a_capture_keeps_shapes_and_rejects_nonsense(void **state)
{
    (void)state;
    AUTO(run) *run = run_new();
    run->events[run->event_count++] = (struct run_event){.name = "event", .sampled = true};
    topology_add_cpu(run->topology, 0, 0);
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, run);
    struct site_shape site = {
        location_of(1, 99), SHAPE_MODELLED, 7, NO_ID, 5, walk(-24, 0x7d, 8), 3};
    writer_shape(writer, &site);
    writer_shape(writer, &(struct site_shape){.shape.active_lanes = 1});
    assert_int_equal(writer_flush(writer), 0);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    close(fd);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    AUTO(capture) *capture = capture_parse(bytes, NULL);

    assert_int_equal(capture->shapes->len, 1);
    assert_true(capture->damage.bytes > 0);
    const struct site_shape *read = &g_array_index(capture->shapes, struct site_shape, 0);
    assert_true(read->location == site.location && read->source == site.source);
    assert_true(read->tid == site.tid && read->cpu == site.cpu && read->tick == site.tick);
    assert_int_equal(read->weight, 3);
    assert_memory_equal(&read->shape, &site.shape, sizeof site.shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_patterns_hold_under_any_mask),
        cmocka_unit_test(uneven_patterns_are_told_apart_at_every_width),
        cmocka_unit_test(lines_and_pages_match_a_recount_and_parts_add_up),
        cmocka_unit_test(four_lanes_count_as_any_others_do),
        cmocka_unit_test(successive_executions_revisit_stream_or_jump),
        cmocka_unit_test(strides_that_vary_give_no_stride),
        cmocka_unit_test(a_capture_keeps_shapes_and_rejects_nonsense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
