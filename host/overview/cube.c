#include "host/overview/cube.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/order.h"
#include "host/base/rounding.h"
#include "host/profile/loads.h"
#include "host/profile/profile_scan.h"

enum {
    MOST_BINS = 100,
    FEWEST_BINS = 4,
    MOST_THREAD_BINS = 250000, /* bounds the memory for thousands of threads */
    FEWEST_QUANTA_A_SAMPLE = 4,
    QUANTA_IN_ALL = 1 << 26, /* finer ones would only make a large file larger */
};

/* A stretch is one seat in one time bin. */
struct collector {
    const struct profile *profile;
    const struct blame *blame;
    uint32_t *column_of_share;
    struct numbering stretches; /* a double for each column, by seat and bin */
};

static uint32_t *find_columns(const struct blame *blame, const struct costs *sites,
                              const GArray *rows)
{
    g_autofree uint32_t *column_of_row = g_new(uint32_t, sites->rows->len + 1);
    for (guint row = 0; row <= sites->rows->len; row++)
        column_of_row[row] = rows->len;
    for (guint column = 0; column < rows->len; column++)
        column_of_row[g_array_index(rows, uint32_t, column)] = column;
    uint32_t *columns = g_new(uint32_t, blame->shares->len + 1);
    for (guint i = 0; i < blame->shares->len; i++)
        columns[i] =
            column_of_row[MIN(sites->row_of[blame_share(blame, i)->spot], sites->rows->len)];
    return columns;
}

static void add_sample(const struct placed_sample *sample, void *context)
{
    struct collector *collector = context;
    uint64_t seat = numbering_find(&collector->profile->seats,
                                   profile_cell_key(sample->tid, (uint32_t)sample->cpu));
    double *sums = numbering_at(&collector->stretches, seat << 32 | sample->bin);
    const struct blame *blame = collector->blame;
    for (uint32_t i = blame->first_share[sample->location];
         i < blame->first_share[sample->location + 1]; i++)
        sums[collector->column_of_share[i]] +=
            (double)sample->events * blame_share(blame, i)->fraction;
}

/* Rounding the running sum keeps a stretch's total. An offset that differs from one stretch to the
 * next keeps a site's small parts from always being rounded away. */
static void add_cells(struct cube *cube, uint64_t stretch, const double *sums)
{
    const double golden_ratio = 0.6180339887498949;
    double running = 0.001 + 0.998 * fmod(0.5 + (double)stretch * golden_ratio, 1);
    uint64_t given = 0;
    for (unsigned column = 0; column < cube->column_count; column++) {
        running += sums[column] / cube->quantum;
        struct cube_cell cell = {stretch * cube->column_count + column,
                                 rounding_down(running) - given};
        if (cell.quanta)
            g_array_append_val(cube->cells, cell);
        given += cell.quanta;
    }
}

/* `keys` rise. Each bin of the cube takes `fold` of theirs. */
static void fill(struct cube *cube, const struct numbering *stretches, const uint64_t *keys,
                 unsigned fold)
{
    g_autofree double *sums = g_new0(double, cube->column_count);
    g_array_set_size(cube->cells, 0);
    for (uint32_t i = 0; i < stretches->count; i++) {
        const double *more = numbering_value(stretches, numbering_find(stretches, keys[i]));
        for (unsigned column = 0; column < cube->column_count; column++)
            sums[column] += more[column];
        uint64_t seat = keys[i] >> 32, bin = (uint32_t)keys[i] / fold;
        if (i + 1 < stretches->count && keys[i + 1] >> 32 == seat &&
            (uint32_t)keys[i + 1] / fold == bin)
            continue;
        add_cells(cube, seat * cube->bin_count + bin, sums);
        memset(sums, 0, cube->column_count * sizeof *sums);
    }
}

static double choose_quantum(struct tally total)
{
    double quanta = FEWEST_QUANTA_A_SAMPLE * (double)MAX(total.samples, 1);
    while (2 * quanta <= QUANTA_IN_ALL)
        quanta *= 2;
    return (double)MAX(total.events, 1) / quanta;
}

struct cube *cube_build(const struct profile *profile, const struct blame *blame,
                        const struct costs *sites, const GArray *rows, size_t most_cells)
{
    struct cube *cube = g_new(struct cube, 1);
    *cube = (struct cube){.column_count = rows->len + 1,
                          .quantum = choose_quantum(profile->total),
                          .cells = g_array_new(false, false, sizeof(struct cube_cell))};
    g_autofree uint32_t *columns = find_columns(blame, sites, rows);
    struct collector collector = {profile, blame, columns};
    numbering_init(&collector.stretches, cube->column_count * sizeof(double));

    g_autoptr(GArray) threads = loads_by(profile, UNIT_THREAD);
    struct time_bins bins =
        profile_bins(profile, CLAMP(MOST_THREAD_BINS / (threads->len + 1), FEWEST_BINS, MOST_BINS));
    profile_revisit(profile, &bins, add_sample, &collector);

    uint32_t count = collector.stretches.count;
    g_autofree uint64_t *keys = g_memdup2(collector.stretches.keys, count * sizeof *keys);
    if (count)
        qsort(keys, count, sizeof *keys, order_uint64s);
    for (unsigned fold = 1; fold == 1 || (cube->cells->len > most_cells && cube->bin_count > 1);
         fold *= 2) {
        cube->bin_count = (bins.count - 1) / fold + 1;
        cube->bin_ns = bins.width_ns * fold;
        fill(cube, &collector.stretches, keys, fold);
    }
    numbering_clear(&collector.stretches);
    return cube;
}

void cube_free(struct cube *cube)
{
    if (cube)
        g_array_unref(cube->cells);
    g_free(cube);
}
