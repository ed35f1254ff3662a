/* Whatever the code, the event, the samples and the filters, every view adds up to what was
 * sampled. */
#include "host/views/report.h"
#include "tests/unit/binary_fixtures.h"
#include "tests/unit/capture_fixtures.h"

enum { TRIALS = 60, THREADS = 4, CPUS = 3, TICKS = 1000, MOST_PLACES = 40, MOST_SAMPLES = 3000 };
enum { MOST_NEIGHBOURS = 12 };

static const char *const binaries[] = {"spmv.mic", "knc", "x86", "gcc", "indices", "stripped.so"};

/* Mostly code, on an instruction or inside one; but also data, and what nothing mapped. */
static uint64_t random_offset(GRand *random, GBytes *binary, struct image *image)
{
    uint64_t offset, address;
    do
        offset = g_rand_int_range(random, 0, (int)g_bytes_get_size(binary) + 100);
    while (
        g_rand_int_range(random, 0, 2000) &&
        !(image_address_of_offset(image, offset, &address) && image_function_at(image, address)));
    return offset;
}

/* Some instructions in a row, from the one at an offset on, so that their causes compete. */
static void add_neighbours(GRand *random, struct image *image, uint64_t place, GArray *places)
{
    uint64_t address;
    if (!image_address_of_offset(image, location_offset(place), &address) ||
        !image_function_at(image, address))
        return;
    const struct code *code = code_of(image, image_function_at(image, address));
    int left = g_rand_int_range(random, 0, MOST_NEIGHBOURS);
    for (const struct insn *insn = code->insns; left && insn < code->insns + code->count; insn++) {
        if (insn->address < address)
            continue;
        g_array_append_val(places, (uint64_t){place + (insn->address - address)});
        left--;
    }
}

static GArray *random_places(GRand *random, struct writer *writer)
{
    GArray *places = g_array_new(false, false, sizeof(uint64_t));
    for (int left = g_rand_int_range(random, 1, 3); left; left--) {
        const char *name = binaries[g_rand_int_range(random, 0, G_N_ELEMENTS(binaries))];
        g_autoptr(GBytes) binary = fixture_bytes(name);
        AUTO(image) *image = open_alone(binary, NULL);
        uint32_t number = writer_image(writer, name);
        writer_chunk(writer, g_bytes_get_data(binary, NULL), g_bytes_get_size(binary));
        writer_part(writer, number, IMAGE_BINARY, binary);
        for (int count = g_rand_int_range(random, 1, MOST_PLACES); count; count--) {
            uint64_t place = location_of(number, random_offset(random, binary, image));
            g_array_append_val(places, place);
            add_neighbours(random, image, place, places);
        }
    }
    uint64_t others[] = {location_of(NO_IMAGE, 0), location_of(writer_image(writer, "[kernel]"), 0),
                         location_of(writer_image(writer, "/not/embedded"), 0x1000)};
    return g_array_append_vals(places, others, g_rand_int_range(random, 0, 4));
}

/* Some places are far hotter than others, and weights may differ by many orders. */
static struct capture *random_capture(GRand *random, GArray *samples)
{
    AUTO(run) *run = run_new();
    run->events[run->event_count++] =
        (struct run_event){.name = "event",
                           .source = SOURCE_PMU,
                           .cause = g_rand_int_range(random, 0, CAUSE_BRANCH + 1),
                           .precision = g_rand_int_range(random, 0, 3) ? PRECISION_SKID
                                        : g_rand_boolean(random)       ? PRECISION_NEXT
                                                                       : PRECISION_EXACT,
                           .sampled = true};
    for (uint32_t cpu = 0; cpu < CPUS; cpu++)
        topology_add_cpu(run->topology, cpu, cpu / 2);
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, run);
    writer_origin(writer, 0);
    g_autoptr(GArray) places = random_places(random, writer);
    int weight_bits = g_rand_int_range(random, 1, 31);
    for (int left = g_rand_int_range(random, 1, MOST_SAMPLES); left; left--) {
        struct sample sample = {.tick = g_rand_int_range(random, 0, TICKS)};
        int among = g_rand_int_range(random, 1, (int)places->len + 1);
        sample.location = g_array_index(places, uint64_t, g_rand_int_range(random, 0, among));
        sample.weight = g_rand_int_range(random, 1, 1 << weight_bits);
        sample.tid = g_rand_int_range(random, 0, THREADS + 1) ?: NO_ID;
        sample.cpu = g_rand_int_range(random, NO_ID, CPUS);
        writer_sample(writer, 0, &sample);
        g_array_append_val(samples, sample);
    }
    writer_end(writer, (uint64_t)TICKS * TICK_NS, 0);
    return written_capture(writer, fd);
}

static struct tally kept_by(const struct query *query, const GArray *samples)
{
    struct tally kept = {0};
    for (guint i = 0; i < samples->len; i++) {
        struct sample sample = g_array_index(samples, struct sample, i);
        if (sample.tick * TICK_NS >= query->from_ns &&
            (!query->tids || sample.tid == 1 || sample.tid == 3) &&
            (!query->cpus || sample.cpu == 1))
            tally_add(&kept, (struct tally){1, sample.weight});
    }
    return kept;
}

static uint64_t sum_of(const struct table *table, const char *key)
{
    uint64_t sum = 0;
    for (guint column = 0; column < table->columns->len; column++)
        if (g_strcmp0(g_array_index(table->columns, struct column, column).key, key) == 0)
            for (size_t row = 0; row < table_row_count(table); row++)
                sum += table_row(table, row)[column].integer;
    return sum;
}

static bool splits_a_place(const struct profile *profile)
{
    AUTO(blame) *blame = blame_fit(profile);
    return blame->shares->len > profile->locations.count;
}

static void every_view_has_the_samples_total(G_GNUC_UNUSED void **state)
{
    AUTO(id_set) *tids = id_set_parse("1,3");
    AUTO(id_set) *cpus = id_set_parse("1");
    AUTO(sources) *sources = sources_new(NULL, 0, NULL);
    const struct skid wide = skid_between(1, 4);
    int splitting_trials = 0;
    for (int seed = 0; seed < TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) samples = g_array_new(false, false, sizeof(struct sample));
        AUTO(capture) *capture = random_capture(random, samples);
        struct query query = {.tids = seed % 2 ? tids : NULL, .cpus = seed % 3 ? NULL : cpus};
        query.from_ns = seed % 5 ? 0 : (uint64_t)g_rand_int_range(random, 0, TICKS) * TICK_NS;
        query.known_skid = seed % 4 < 2 ? &wide : NULL;
        struct tally kept = kept_by(&query, samples);
        for (enum view view = VIEW_SITE; view <= VIEW_RANK; view++) {
            query.breakdown = view == VIEW_SITE ? BREAKDOWN_CORE_LOCATION : BREAKDOWN_NONE;
            AUTO(profile) *profile = profile_load(capture, &query, NULL);
            assert_non_null(profile);
            splitting_trials += view == VIEW_SITE && splits_a_place(profile);
            AUTO(table) *table = report_build(profile, view, SIZE_MAX, sources);
            if (sum_of(table, "samples") != kept.samples || sum_of(table, "raw") != kept.events ||
                sum_of(table, "attributed") != kept.events)
                fail_msg(
                    "seed %d, view %d: %lu samples, %lu raw and %lu attributed, of %lu and %lu",
                    seed, view, sum_of(table, "samples"), sum_of(table, "raw"),
                    sum_of(table, "attributed"), kept.samples, kept.events);
        }
    }
    assert_in_range(splitting_trials, TRIALS / 3, TRIALS); /* or nothing has been rounded */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_view_has_the_samples_total)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
