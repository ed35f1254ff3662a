/* Writes a table through indices of a chosen pattern. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"
#include "kernels/team.h"

/* Each thread's indices stay in its own part of the table, so that no two threads race. */
static void fill_part(const struct scatter_data *scatter, const struct pattern *pattern,
                      struct range blocks, struct range part)
{
    size_t first = blocks.begin * BLOCK, end = blocks.end * BLOCK;

    for (size_t element = part.begin; element < part.end; element++)
        scatter->last_writer[element] = -1;
    for (size_t k = first; k < end; k++)
        scatter->indices[k] =
            (int32_t)part.begin + pattern_index(pattern, k, part.end - part.begin);
    for (size_t k = first; k < end; k++)
        scatter->last_writer[scatter->indices[k]] = (int32_t)k;
}

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size), elements = options->table_elements;
    int threads = workload->threads;
    struct scatter_data scatter;

    if (elements < (size_t)threads)
        return failure_set(failure, "%d threads need a --footprint of %zu bytes or more", threads,
                           threads * sizeof(double));
    scatter.table = workload_allocate_results(workload, elements);
    scatter.indices = arena_allocate(&workload->arena, blocks, BLOCK * sizeof(int32_t));
    scatter.values = arena_allocate(&workload->arena, blocks, BLOCK * sizeof(double));
    scatter.last_writer = arena_allocate(&workload->arena, elements, sizeof(int32_t));
    if (!workload_keep_data(workload, &scatter, sizeof scatter, failure))
        return false;

    pattern_fill_table(scatter.values, blocks * BLOCK);
#pragma omp parallel for
    for (int thread = 0; thread < threads; thread++)
        fill_part(&scatter, &options->pattern, team_share(blocks, thread, threads),
                  team_share(elements, thread, threads));
    workload->items = blocks;
    workload->operations = blocks * BLOCK;
    return true;
}

static struct expectation expect(const void *data, size_t element)
{
    int32_t writer = ((const struct scatter_data *)data)->last_writer[element];
    return (struct expectation){.value = writer < 0 ? 0 : pattern_table_value(writer)};
}

const struct kernel scatter_kernel = {
    .name = "scatter",
    .summary = "Indexed writes, with a chosen pattern and footprint",
    .unit = "writes",
    .options = OPTION_BIT(FOOTPRINT) | OPTION_BIT(SEED) | OPTION_BIT(PATTERN) | OPTION_BIT(STRIDE),
    .default_footprint = 64 << 20,
    .default_operations = 6e8,
    .set_up = set_up,
    .loops = FORM_LOOPS(scatter),
    .expect = expect,
};
