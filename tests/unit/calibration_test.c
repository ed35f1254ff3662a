/* The stored profile's format, and the steps of a latency curve. */

#include "tests/unit/assertions.h"

#include "host/calibrate/curve.h"
#include "host/calibration/store.h"

enum { MACHINE = 0xabc };

#define HEAD "[machine]\nid=0000000000000abc\n"

/* As the first release wrote it, with what a later one might add. Never change this text. */
static const char version_1[] = HEAD "host=node-mic0\nmeasured=1700000000\ncard=true\n"
                                     "fill-event=FILL\nlater=1\n\n"
                                     "[times]\nread.memory=300.5;20;\ngather-16.L2=130;7;\n\n"
                                     "[skids]\nload=0;1;0;0;0;0;0;0;0;0;0;0;0;0;0;\n"
                                     "gather=0;0;0.5;0;0;0;0;0;0;0;0;0;0;0.5;0;\n\n"
                                     "[miscounts]\nDATA_READ=counts double\n\n[later]\nkey=1\n";

static char *sealed(int version, const char *body)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, body, -1);
    return g_strdup_printf("# micprof calibration %d %s\n%s", version, sum, body);
}

static void assert_is_the_sample(const struct calibration *calibration)
{
    struct skid skid;
    assert_non_null(calibration);
    assert_true(calibration->is_card && calibration->measured_seconds == 1700000000);
    assert_string_equal(calibration->host, "node-mic0");
    assert_true(calibration->times[TIMED_READ][LEVEL_MEMORY].ns == 300.5);
    assert_true(calibration->times[TIMED_GATHER_16][LEVEL_L2].spread_ns == 7);
    assert_string_equal(g_hash_table_lookup(calibration->miscounts, "DATA_READ"), "counts double");
    assert_true(calibration_skid_of(calibration, "fill:uk", &skid));
    assert_true(skid.weights[1] == 0.5F && skid.weights[2] == 0.25F &&
                skid.weights[SKID_AT_READER] == 0.25F);
    assert_false(calibration_skid_of(calibration, "FILL:c=2", &skid));
    assert_false(calibration_skid_of(calibration, "FILLS", &skid));
}

static void version_1_opens_and_is_written_back(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = sealed(1, version_1);
    AUTO(calibration) *first = store_parse(text, strlen(text), MACHINE, NULL);
    assert_is_the_sample(first);
    g_autofree char *written = store_format(first);
    AUTO(calibration) *second = store_parse(written, strlen(written), MACHINE, NULL);
    assert_is_the_sample(second);
}

static void every_cut_and_flipped_bit_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = sealed(1, version_1);
    size_t size = strlen(text);
    for (size_t at = 0; at < size; at++) {
        assert_null(store_parse(text, MIN(at, size - 2), MACHINE, NULL));
        for (int bit = 0; bit < 8; bit++) {
            text[at] ^= 1 << bit;
            assert_null(store_parse(text, size, MACHINE, NULL));
            text[at] ^= 1 << bit;
        }
    }
}

static void other_line_ends_do_no_harm(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = sealed(1, version_1);
    AUTO(calibration) *pasted = store_parse(text, strlen(text) - 1, MACHINE, NULL);
    assert_is_the_sample(pasted);
    g_autoptr(GString) longer = g_string_append(g_string_new(text), "\n");
    g_string_replace(longer, "\n", "\r\n", 0);
    AUTO(calibration) *mailed = store_parse(longer->str, longer->len, MACHINE, NULL);
    assert_is_the_sample(mailed);
}

static void each_refusal_names_its_cause(G_GNUC_UNUSED void **state)
{
    static const struct {
        int version;
        const char *body, *message;
    } cases[] = {
        {2, HEAD, "from a newer micprof"},
        {1, "[machine]\nid=0000000000000abd\n", "of another machine"},
        {1, "words\n", "no list of keys"},
        {1, HEAD "[times]\nread.L1=nan;1;\n", "read.L1 in [times]"},
        {1, HEAD "[times]\nread.L1=-1;1;\n", "read.L1 in [times]"},
        {1, HEAD "[times]\nread.L1=1;\n", "read.L1 in [times]"},
        {1, HEAD "[skids]\nload=1;1;0;0;0;0;0;0;0;0;0;0;0;0;0;\n", "does not add up"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = sealed(cases[i].version, cases[i].body);
        g_autoptr(GError) error = NULL;
        assert_null(store_parse(text, strlen(text), MACHINE, &error));
        assert_contains(error->message, cases[i].message);
    }
}

/* A sharp step, a bump that is none, a gradual step, and a slow rise that is none. */
static void steps_are_found_from_the_curve_alone(G_GNUC_UNUSED void **state)
{
    static const double ns[] = {1, 1, 1.05, 3.2, 3.2, 4, 3.3, 4.2, 6.5, 9.3, 12, 12.5, 13.5, 14.5};
    struct curve_point points[G_N_ELEMENTS(ns)];
    for (size_t i = 0; i < G_N_ELEMENTS(ns); i++)
        points[i] = (struct curve_point){1024U << i, {ns[i]}};
    g_autoptr(GArray) steps = curve_steps(points, G_N_ELEMENTS(ns));
    assert_int_equal(steps->len, 2);
    const struct curve_step *first = curve_step_near(steps, 5000, 0);
    const struct curve_step *second = curve_step_near(steps, 5000, first->above_bytes);
    assert_true(first->below_bytes == 4096 && first->above_bytes == 8192);
    assert_int_equal(second->above_bytes, 256 << 10);
    assert_true(curve_step_fits(second, 300 << 10));
    assert_false(curve_step_fits(second, 512 << 10));
    assert_false(curve_step_fits(second, 64 << 10));
    assert_null(curve_step_near(steps, 1 << 20, second->above_bytes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_opens_and_is_written_back),
        cmocka_unit_test(every_cut_and_flipped_bit_is_refused),
        cmocka_unit_test(other_line_ends_do_no_harm),
        cmocka_unit_test(each_refusal_names_its_cause),
        cmocka_unit_test(steps_are_found_from_the_curve_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
