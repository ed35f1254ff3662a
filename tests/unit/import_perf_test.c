/* Made-up perf.data files, for what perf cannot be made to write on any given machine. */
#include "tests/unit/binary_fixtures.h"

#include "host/import/perf_capture.h"
#include "host/profile/profile.h"
#include "tests/unit/perf_draft.h"

static struct capture *parse(const void *bytes, size_t size, GError **error)
{
    g_autofree void *exact = g_memdup2(bytes, size); /* so that a read past it is caught */
    g_autoptr(GArray) images = g_array_new(false, false, sizeof(struct perf_image));
    return perf_capture_parse(exact, size, false, images, error);
}

static struct capture *capture_of(const struct draft *draft)
{
    g_autoptr(GByteArray) file = file_of(draft);
    g_autoptr(GError) error = NULL;
    struct capture *capture = parse(file->data, file->len, &error);
    if (!capture)
        fail_msg("%s", error->message);
    return capture;
}

static void assert_refused(const GByteArray *file, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(parse(file->data, file->len, &error));
    assert_contains(error->message, cause);
}

static uint64_t samples_in(struct capture *capture, const char *path)
{
    AUTO(profile) *profile = profile_load(capture, &(struct query){0}, NULL);
    uint64_t samples = 0;
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct capture_image *image =
            capture_image(capture, location_image(profile->locations.keys[i]));
        const struct location_tally *tally = numbering_value(&profile->locations, i);
        assert_int_equal(tally->kept.events, tally->kept.samples * PERIOD);
        samples += g_strcmp0(image ? image->path : NULL, path) == 0 ? tally->kept.samples : 0;
    }
    return samples;
}

/* Process 1 maps /a, forks 2 and maps /b in its place; 2 then runs /c. The file has it backwards.
 */
static struct draft *family(void)
{
    struct draft *draft = draft_new(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES);
    add_samples(draft, 2, 900, 16);
    add_samples(draft, 2, 650, 8);
    add_samples(draft, 2, 500, 4);
    add_samples(draft, 1, 500, 2);
    add_samples(draft, 1, 200, 1);
    RECORD(draft, PERF_RECORD_EXIT, 0, pair(2, 1), pair(2, 1), 950 * MS, pair(2, 2), 950 * MS);
    add_map(draft, 2, 800, 'c');
    RECORD(draft, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, pair(2, 2), 'c', pair(2, 2),
           600 * MS);
    add_map(draft, 1, 400, 'b');
    RECORD(draft, PERF_RECORD_FORK, 0, pair(2, 1), pair(2, 1), 300 * MS, pair(1, 1), 300 * MS);
    add_map(draft, 1, 100, 'a');
    return draft;
}

static void assert_family(const struct draft *draft)
{
    AUTO(capture) *capture = capture_of(draft);
    assert_true(capture_is_complete(capture));
    assert_int_equal(samples_in(capture, "/a"), 1 + 4);
    assert_int_equal(samples_in(capture, "/b"), 2);
    assert_int_equal(samples_in(capture, NULL), 8);
    assert_int_equal(samples_in(capture, "/c"), 16);
    assert_string_equal(capture_thread(capture, 2)->name, "c");
    assert_int_equal(capture_thread(capture, 2)->ended_tick, 950 * MS / TICK_NS);
    assert_int_equal(capture_thread(capture, 1)->ended_tick, 0);
}

static void samples_find_their_image_in_any_order(G_GNUC_UNUSED void **state)
{
    AUTO(draft) *draft = family();
    assert_family(draft);
}

static void both_compressed_records_are_read(G_GNUC_UNUSED void **state)
{
    for (size_t step = 3; step < 4000; step *= 3) {
        AUTO(draft) *draft = family();
        compress(draft, step % 4 == 1 ? COMPRESSED : COMPRESSED2, step);
        assert_family(draft);
    }
}

static void endless_unpacking_is_refused(G_GNUC_UNUSED void **state)
{
    AUTO(draft) *draft = draft_new(PERF_TYPE_HARDWARE, 0);
    static const uint8_t nothing[60000];
    for (int i = 0; i < 1200; i++)
        add_record(draft, PERF_RECORD_EXIT, 0, nothing, sizeof nothing);
    compress(draft, COMPRESSED, 8 << 20);
    g_autoptr(GByteArray) file = file_of(draft);
    assert_refused(file, "unpacks to more than");
}

static void losses_and_throttles_are_counted_once(G_GNUC_UNUSED void **state)
{
    AUTO(draft) *draft = family();
    RECORD(draft, PERF_RECORD_LOST, 0, FIRST_ID, 30, 0, 0);
    RECORD(draft, PERF_RECORD_LOST, 0, FIRST_ID, 12, 0, 0);
    RECORD(draft, PERF_RECORD_THROTTLE, 0, 0, FIRST_ID, FIRST_ID, 0, 0);
    RECORD(draft, PERF_RECORD_UNTHROTTLE, 0, 0, FIRST_ID, FIRST_ID, 0, 0);
    RECORD(draft, PERF_RECORD_LOST_SAMPLES, 0, 45, 0, 0);
    AUTO(capture) *capture = capture_of(draft);
    assert_int_equal(capture->lost_records, 45);
    assert_int_equal(capture->events[0].throttles, 1);
}

static void attrs_give_cause_and_precision(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *arch, *given;
        uint32_t type, config, precise_ip;
        struct run_event is;
    } cases[] = {
        {"k1om",
         "r10f6",
         PERF_TYPE_RAW,
         0x10f6,
         0,
         {"L2_DATA_READ_MISS_MEM_FILL", .cause = CAUSE_READ}},
        {"x86_64", "r10f6", PERF_TYPE_RAW, 0x10f6, 1, {"r10f6", .precision = PRECISION_NEXT}},
        {"x86_64",
         "cpu/mem_inst_retired.all_stores/pp",
         PERF_TYPE_RAW,
         0x82d0,
         2,
         {"cpu/mem_inst_retired.all_stores/pp", .cause = CAUSE_WRITE,
          .precision = PRECISION_EXACT}},
        {"x86_64",
         "",
         PERF_TYPE_HW_CACHE,
         0x10001,
         0,
         {"L1-icache-load-misses", .cause = CAUSE_CODE}},
        {"x86_64", "cpu-clock:ppp", PERF_TYPE_SOFTWARE, 0, 3, {"cpu-clock:ppp", SOURCE_TIMER}},
        {"x86_64",
         "faults",
         PERF_TYPE_SOFTWARE,
         2,
         0,
         {"faults", SOURCE_SOFTWARE, .cause = CAUSE_ACCESS, .precision = PRECISION_EXACT}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AUTO(draft) *draft = draft_new(cases[i].type, cases[i].config);
        draft->attr.precise_ip = cases[i].precise_ip;
        add_samples(draft, 1, 1, 1);
        add_string(feature(draft, FEATURE_ARCH), cases[i].arch);
        ADD(feature(draft, FEATURE_EVENT_DESC), uint32_t, 1, 0, 0);
        add_string(draft->features[FEATURE_EVENT_DESC], cases[i].given);
        AUTO(capture) *capture = capture_of(draft);
        const struct run_event *event = &capture->run->events[0];
        assert_string_equal(event->name, cases[i].is.name);
        assert_int_equal(event->source, cases[i].is.source);
        assert_int_equal(event->cause, cases[i].is.cause);
        assert_int_equal(event->precision, cases[i].is.precision);
    }
}

static void add_card_topology(struct draft *draft)
{
    GByteArray *section = feature(draft, FEATURE_CPU_TOPOLOGY);
    ADD(section, uint32_t, 1);
    add_string(section, "0-7");
    ADD(section, uint32_t, 2);
    add_string(section, "0,5-7");
    add_string(section, "1-4");
}

static void cores_come_from_the_recorded_topology(G_GNUC_UNUSED void **state)
{
    AUTO(draft) *draft = family();
    add_card_topology(draft);
    AUTO(capture) *capture = capture_of(draft);
    for (int cpu = 0; cpu < 8; cpu++)
        assert_int_equal(topology_cpu(capture->run->topology, cpu)->core, cpu == 0 || cpu > 4);
}

static void a_file_cut_anywhere_is_never_complete(G_GNUC_UNUSED void **state)
{
    AUTO(draft) *draft = family();
    add_card_topology(draft);
    g_autoptr(GByteArray) file = file_of(draft);
    uint64_t samples = 0;
    for (size_t size = 8; size < file->len; size++) {
        AUTO(capture) *capture = parse(file->data, size, NULL);
        assert_true(capture ? !capture_is_complete(capture) : !samples);
        assert_true(!capture || capture->events[0].samples >= samples);
        samples = capture ? capture->events[0].samples : 0;
    }
    assert_int_equal(samples, 31);
}

static void damage_keeps_what_came_before(G_GNUC_UNUSED void **state)
{
    AUTO(draft) *draft = family();
    RECORD(draft, PERF_RECORD_SAMPLE, 0, 0x1010);
    add_samples(draft, 1, 1, 1);
    AUTO(capture) *capture = capture_of(draft);
    assert_int_equal(capture->events[0].samples, 31);
    assert_int_equal(capture->damage.bytes, 16 + 32);
}

static void other_forms_are_refused(G_GNUC_UNUSED void **state)
{
    static const struct {
        enum perf_feature feature;
        const char *cause;
    } cases[] = {{FEATURE_ARCH, "from aarch64"},
                 {FEATURE_AUXTRACE, "hardware trace"},
                 {FEATURE_DIR_FORMAT, "directory"},
                 {FEATURE_CPU_TOPOLOGY, "topology is damaged"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AUTO(draft) *draft = family();
        add_string(feature(draft, cases[i].feature), "aarch64");
        g_autoptr(GByteArray) file = file_of(draft);
        assert_refused(file, cases[i].cause);
        *(uint64_t *)file->data = GUINT64_SWAP_LE_BE(*(uint64_t *)file->data);
        assert_refused(file, "big-endian");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_find_their_image_in_any_order),
        cmocka_unit_test(both_compressed_records_are_read),
        cmocka_unit_test(endless_unpacking_is_refused),
        cmocka_unit_test(losses_and_throttles_are_counted_once),
        cmocka_unit_test(attrs_give_cause_and_precision),
        cmocka_unit_test(cores_come_from_the_recorded_topology),
        cmocka_unit_test(a_file_cut_anywhere_is_never_complete),
        cmocka_unit_test(damage_keeps_what_came_before),
        cmocka_unit_test(other_forms_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
