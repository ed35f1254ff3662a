/* The cube keeps the profile's sums, however far its time bins are widened. */
#include <math.h>

#include "host/overview/cube.h"
#include "tests/unit/binary_fixtures.h"
#include "tests/unit/capture_fixtures.h"

enum { SAMPLES = 20000, THREADS = 5, TICKS = 10000, CODE_OFFSET = 0x1000, CODE_SIZE = 300 };
enum { OWN_COLUMNS = 3 };

/* Threads that move between two CPUs, with samples of uneven weight all over the code. */
static struct capture *random_capture(void)
{
    AUTO(run) *run = run_new();
    run->events[run->event_count++] =
        (struct run_event){.name = "event", .cause = CAUSE_READ, .sampled = true};
    int fd = memfd_create("capture", 0);
    AUTO(writer) *writer = writer_new(fd, run);
    g_autoptr(GBytes) code = fixture_bytes("spmv.mic");
    uint32_t image = writer_image(writer, "/spmv.mic");
    writer_chunk(writer, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
    writer_part(writer, image, IMAGE_BINARY, code);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned i = 0; i < SAMPLES; i++) {
        struct sample sample = {.tick = (uint64_t)i * TICKS / SAMPLES};
        sample.location = location_of(image, CODE_OFFSET + g_rand_int_range(random, 0, CODE_SIZE));
        sample.weight = g_rand_int_range(random, 1000, 9000);
        sample.tid = g_rand_int_range(random, 1, THREADS + 1);
        sample.cpu = g_rand_int_range(random, 0, 2);
        writer_sample(writer, 0, &sample);
    }
    writer_end(writer, 0, 0);
    return written_capture(writer, fd);
}

static void check_sums(const struct cube *cube, const struct profile *profile,
                       const struct costs *sites)
{
    double by_seat[2 * THREADS] = {0}, by_column[OWN_COLUMNS + 1] = {0}, first_bin = 0;
    for (guint i = 0; i < cube->cells->len; i++) {
        struct cube_cell cell = g_array_index(cube->cells, struct cube_cell, i);
        uint64_t stretch = cell.index / cube->column_count;
        double events = (double)cell.quanta * cube->quantum;
        by_seat[stretch / cube->bin_count] += events;
        by_column[cell.index % cube->column_count] += events;
        first_bin += stretch % cube->bin_count == 0 ? events : 0;
    }
    double slack = 2 * THREADS * cube->bin_count * cube->quantum;
    for (uint32_t seat = 0; seat < profile->seats.count; seat++) {
        const struct seat *own = numbering_value(&profile->seats, seat);
        assert_true(fabs(by_seat[seat] - (double)own->all.events) <= slack);
    }
    for (unsigned column = 0; column < OWN_COLUMNS; column++)
        assert_true(fabs(by_column[column] - (double)costs_row(sites, column)->attributed) <=
                    slack + 1);
    AUTO(profile) *start =
        profile_load(profile->capture, &(struct query){.until_ns = cube->bin_ns}, NULL);
    assert_true(fabs(first_bin - (double)start->total.events) <= slack);
}

static void sums_hold_at_every_width(void **state)
{
    (void)state;
    AUTO(capture) *capture = random_capture();
    struct skid skid;
    assert_true(skid_parse("1-3", &skid));
    AUTO(profile) *profile = profile_load(capture, &(struct query){.known_skid = &skid}, NULL);
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    assert_true(sites->rows->len > OWN_COLUMNS && blame->shares->len > profile->locations.count);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t row = 0; row < OWN_COLUMNS; row++)
        g_array_append_val(rows, row);

    static const struct {
        size_t most_cells;
        unsigned bins;
    } cases[] = {{SIZE_MAX, 100}, {1000, 25}, {300, 7}, {0, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct cube *cube = cube_build(profile, blame, sites, rows, cases[i].most_cells);
        assert_int_equal(cube->bin_count, cases[i].bins);
        check_sums(cube, profile, sites);
        cube_free(cube);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_hold_at_every_width)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
