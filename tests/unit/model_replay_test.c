/* Traces through the model: samples and their skid, gathers, and threads side by side. */

#include "tests/unit/assertions.h"

#include <glib.h>

#include "mic_agent/model/flags.h"
#include "mic_agent/model/placement.h"
#include "mic_agent/model/sampler.h"
#include "mic_agent/model/timeline.h"
#include "mic_agent/model/x86.h"

enum { STRANDS = 4, TRACE_WORDS = 1 << 16, CODE = 0x1000, DATA = 1 << 20 };

/* Three instructions, of which the second has the step. */
struct one_step {
    uint16_t step_count, address_count; /* as in struct segment */
    uint32_t instruction_count;
    struct step step;
    uint64_t instructions[3];
};

static struct {
    struct machine machine;
    struct strand strands[STRANDS];
    uint64_t traces[STRANDS][TRACE_WORDS];
    unsigned samples[2][8]; /* by probe, and by address from CODE */
} test;

static void note_sample(struct strand *strand, unsigned probe, uint64_t address)
{
    (void)strand;
    test.samples[probe][address - CODE]++;
}

static void start(struct model_settings settings)
{
    test.machine.settings = settings;
    test.machine.on_sample = note_sample;
    for (unsigned i = 0; i < STRANDS; i++) {
        strand_start(&test.strands[i], &test.machine, i);
        strand_seat(&test.strands[i], i);
        test.strands[i].next = test.strands[i].end = test.traces[i];
    }
}

static int clear(void **state)
{
    (void)state;
    card_clear(&test.machine.card);
    sites_clear(&test.strands[0].sites);
    memset(&test, 0, sizeof test);
    return 0;
}

static struct one_step segment_at(uint64_t code, enum step_kind kind, uint8_t lanes)
{
    return (struct one_step){
        1, lanes, 3, {code + 1, kind, 2, lanes, {8}}, {code, code + 1, code + 2}};
}

static void append(unsigned strand, const struct one_step *segment, const uint64_t *addresses)
{
    uint64_t *end = (uint64_t *)test.strands[strand].end;
    *end++ = (uintptr_t)segment;
    memcpy(end, addresses, segment->step.lanes * sizeof *end);
    test.strands[strand].end = end + segment->step.lanes;
}

static void samples_skid_along_the_path_that_was_taken(void **state)
{
    (void)state;
    enum { MISSES = 3000 };
    start((struct model_settings){
        .shortest_skid = 1,
        .longest_skid = 3,
        .probe_count = 2,
        .probes = {{1, COUNT_DATA_READ_MISS, true}, {1, COUNT_DATA_READ_MISS}}});
    struct one_step load = segment_at(CODE, STEP_READ, 1);
    struct one_step target = segment_at(CODE + 5, STEP_WRITE, 1);
    for (uint64_t i = 1; i <= MISSES; i++) {
        append(0, &load, (uint64_t[]){DATA + i * LINE_SIZE});
        append(0, &target, (uint64_t[]){DATA});
    }
    strand_replay(test.strands, UINT64_MAX);
    assert_int_equal(test.samples[1][1], MISSES);
    const unsigned *landed = test.samples[0];
    assert_int_equal(landed[2] + landed[5] + landed[6], MISSES);
    assert_in_range(landed[2], 900, 1100);
    assert_in_range(landed[6], 900, 1100);
}

static void a_sample_that_has_nowhere_to_land_is_not_lost(void **state)
{
    (void)state;
    start((struct model_settings){.shortest_skid = MODEL_SKID_LIMIT,
                                  .longest_skid = MODEL_SKID_LIMIT,
                                  .probe_count = 1,
                                  .probes = {{1, COUNT_DATA_READ_MISS, true}}});
    struct one_step load = segment_at(CODE, STEP_READ, 1);
    append(0, &load, (uint64_t[]){DATA});
    strand_replay(test.strands, UINT64_MAX);
    assert_int_equal(test.samples[0][1], 0);
    sampler_stop(test.strands);
    assert_int_equal(test.samples[0][1], 1);
}

static void every_nth_instruction_is_sampled(void **state)
{
    (void)state;
    start((struct model_settings){.probe_count = 1, .probes = {{7, COUNT_INSTRUCTIONS_EXECUTED}}});
    struct one_step load = segment_at(CODE, STEP_READ, 1);
    for (int i = 0; i < 10; i++)
        append(0, &load, (uint64_t[]){DATA});
    strand_replay(test.strands, UINT64_MAX);
    assert_memory_equal(test.samples[0], ((unsigned[]){2, 1, 1}), 3 * sizeof(unsigned));
    assert_int_equal(test.strands[0].clock, 30 * INSTRUCTION_NS + MEMORY_NS);
}

static void threads_with_less_than_a_period_each_are_sampled_in_proportion(void **state)
{
    (void)state;
    start((struct model_settings){.probe_count = 1, .probes = {{100, COUNT_DATA_READ}}});
    struct one_step load = segment_at(CODE, STEP_READ, 1);
    for (unsigned strand = 0; strand < STRANDS; strand++) {
        for (int i = 0; i < 50; i++)
            append(strand, &load, (uint64_t[]){DATA});
        strand_replay(&test.strands[strand], UINT64_MAX);
    }
    assert_int_equal(test.samples[0][1], STRANDS / 2);
}

static void an_access_across_two_lines_fetches_both_and_misses_once(void **state)
{
    (void)state;
    start((struct model_settings){.probe_count = 1, .probes = {{0, COUNT_DATA_READ}}});
    struct one_step load = segment_at(CODE, STEP_READ, 1);
    append(0, &load, (uint64_t[]){DATA + LINE_SIZE - 4});
    append(0, &load, (uint64_t[]){DATA + LINE_SIZE});
    strand_replay(test.strands, UINT64_MAX);
    assert_int_equal(test.strands[0].counts[COUNT_DATA_READ], 2);
    assert_int_equal(test.strands[0].counts[COUNT_L2_DATA_READ_MISS_MEM_FILL], 1);
}

static void copy_shape(const struct site *site, void *shape)
{
    *(struct shape *)shape = site->shape;
}

static void a_gather_reads_each_line_of_its_active_lanes_once(void **state)
{
    (void)state;
    const uint64_t idle = (uintptr_t)&trace_idle_lane;
    start((struct model_settings){.probe_count = 1, .probes = {{0, COUNT_DATA_READ}}});
    struct one_step gather = segment_at(CODE, STEP_GATHER, 4);
    append(0, &gather, (uint64_t[]){DATA, DATA + 640, idle, DATA + 8});
    append(0, &gather, (uint64_t[]){idle, idle, idle, idle});
    strand_replay(test.strands, UINT64_MAX);
    assert_int_equal(test.strands[0].counts[COUNT_DATA_READ], 2);

    struct shape shape = {0};
    sites_drain(&test.strands[0].sites, copy_shape, &shape);
    assert_int_equal(shape.lanes, 8);
    assert_int_equal(shape.active_lanes, 3);
    assert_int_equal(shape.lines, 2);
    assert_int_equal(shape.empty, 1);
}

static void threads_of_a_core_share_the_misses_of_the_same_data(void **state)
{
    (void)state;
    enum { LINES = 20000 };
    start((struct model_settings){0});
    static struct timeline timeline;
    struct one_step load = segment_at(CODE, STEP_READ, 1);
    for (unsigned strand = STRANDS; strand-- > 0;) {
        for (uint64_t i = 0; i < LINES; i++)
            append(strand, &load, (uint64_t[]){DATA + i * LINE_SIZE});
        timeline_join(&timeline, &test.strands[strand]);
    }
    for (struct strand *ended; (ended = timeline_advance(&timeline));) {
        assert_ptr_equal(ended->next, ended->end);
        assert_in_range(ended->counts[COUNT_L2_DATA_READ_MISS_MEM_FILL], LINES / STRANDS - 50,
                        LINES / STRANDS + 50);
        timeline_leave(&timeline, ended);
    }
    assert_in_range(timeline.now, LINES / STRANDS * MEMORY_NS, LINES / STRANDS * MEMORY_NS * 6 / 5);
}

static bool is_of_turn_7(const struct flag *flag)
{
    return flag->turn == 7;
}

static void cores_take_short_turns_again_once_they_contend(void **state)
{
    (void)state;
    enum { CALM_LINES = 2000, WRITES = 30000 };
    start((struct model_settings){0});
    static struct timeline timeline;
    struct one_step load = segment_at(CODE, STEP_READ, 1), store = segment_at(CODE, STEP_WRITE, 1);
    for (unsigned strand = 0; strand < 2; strand++) {
        strand_seat(&test.strands[strand], strand * MODEL_CORE_THREADS);
        for (uint64_t i = 0; i < CALM_LINES; i++)
            append(strand, &load, (uint64_t[]){(strand + 2ULL) * DATA + i * LINE_SIZE});
        timeline_join(&timeline, &test.strands[strand]);
    }
    timeline_advance(&timeline);
    assert_int_equal(timeline.window_end - timeline.now, LONG_WINDOW_NS);

    for (unsigned i = 0; i < 2 * WRITES; i++)
        append(i % 2, &store, (uint64_t[]){DATA});
    timeline_advance(&timeline);
    assert_int_equal(timeline.window_end - timeline.now, SLICE_NS);
    assert_true(test.machine.card.handovers > WRITES * 3 * INSTRUCTION_NS / SLICE_NS);
}

static void a_load_finds_the_store_that_it_depends_on(void **state)
{
    (void)state;
    static struct flags flags;
    start((struct model_settings){0});
    struct one_step store = segment_at(CODE, STEP_WRITE, 1), load = segment_at(CODE, STEP_READ, 1);
    append(0, &load, (uint64_t[]){DATA + 8});
    append(0, &store, (uint64_t[]){DATA});
    flags_note(&flags, test.traces[0], test.strands[0].end, 0, 7);
    append(1, &load, (uint64_t[]){DATA + 8});
    append(1, &store, (uint64_t[]){DATA});
    assert_null(flags_find(&flags, test.traces[1], test.strands[1].end, is_of_turn_7));
    append(1, &load, (uint64_t[]){DATA});
    assert_ptr_equal(
        flags_find(&flags, test.traces[1], test.strands[1].end, is_of_turn_7)->after_write,
        test.strands[0].end);
}

static void threads_are_placed_as_kmp_affinity_places_them(void **state)
{
    (void)state;
    static const unsigned cpus_of_8_on_3_cores[][8] = {
        [PLACEMENT_COMPACT] = {1, 2, 3, 4, 5, 6, 7, 8},
        [PLACEMENT_SCATTER] = {1, 5, 0, 2, 6, 9, 3, 7},
        [PLACEMENT_BALANCED] = {1, 2, 3, 5, 6, 7, 0, 9}};
    for (uint32_t placement = 0; placement < 3; placement++) {
        struct model_settings small = {3, placement}, card = {61, placement};
        for (unsigned i = 0; i < 8; i++)
            assert_int_equal(placement_cpu(3, placement_seat(&small, i, 8)),
                             cpus_of_8_on_3_cores[placement][i]);
        for (unsigned threads = 1; threads <= 244; threads++) {
            bool is_taken[244] = {false};
            for (unsigned i = 0; i < threads; i++) {
                unsigned seat = placement_seat(&card, i, threads), cpu = placement_cpu(61, seat);
                assert_true(cpu < 244 && !is_taken[cpu]);
                assert_int_equal(placement_core(61, cpu), seat / MODEL_CORE_THREADS);
                is_taken[cpu] = true;
            }
        }
    }
}

static void instructions_are_told_by_their_bytes(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        enum x86_class class;
    } cases[] = {
        {"\x0f\x18\x00", X86_PREFETCH_L1},         /* prefetchnta (%rax) */
        {"\x64\x41\x0f\x18\x08", X86_PREFETCH_L1}, /* prefetcht0 %fs:(%r8) */
        {"\x0f\x0d\x08", X86_PREFETCH_L1},         /* prefetchw (%rax) */
        {"\x0f\x18\x10", X86_PREFETCH_L2},         /* prefetcht1 (%rax) */
        {"\x0f\x18\x18", X86_PREFETCH_L2},         /* prefetcht2 (%rax) */
        {"\x0f\x18\x20", X86_OTHER},               /* a reserved nop */
        {"\x0f\x0b", X86_TRAP},
        {"\x62\xf1\x7d\x48\xef\xc0", X86_AVX512}, /* vpxord %zmm0, %zmm0, %zmm0 */
        {"\xc5\xf8\x92\xc8", X86_AVX512},         /* kmovw %eax, %k1 */
        {"\xc4\xe2\x75\x90\x04\x90", X86_OTHER},  /* vpgatherdd */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(x86_classify((const uint8_t *)cases[i].bytes), cases[i].class);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(samples_skid_along_the_path_that_was_taken, clear),
        cmocka_unit_test_teardown(a_sample_that_has_nowhere_to_land_is_not_lost, clear),
        cmocka_unit_test_teardown(every_nth_instruction_is_sampled, clear),
        cmocka_unit_test_teardown(threads_with_less_than_a_period_each_are_sampled_in_proportion,
                                  clear),
        cmocka_unit_test_teardown(an_access_across_two_lines_fetches_both_and_misses_once, clear),
        cmocka_unit_test_teardown(a_gather_reads_each_line_of_its_active_lanes_once, clear),
        cmocka_unit_test_teardown(threads_of_a_core_share_the_misses_of_the_same_data, clear),
        cmocka_unit_test_teardown(cores_take_short_turns_again_once_they_contend, clear),
        cmocka_unit_test_teardown(a_load_finds_the_store_that_it_depends_on, clear),
        cmocka_unit_test(threads_are_placed_as_kmp_affinity_places_them),
        cmocka_unit_test(instructions_are_told_by_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
