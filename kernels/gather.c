/* Reads a table through indices of a chosen pattern. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size), count = blocks * BLOCK;
    struct gather_data gather;

    gather.table = arena_allocate(&workload->arena, options->table_elements, sizeof(double));
    gather.indices = arena_allocate(&workload->arena, count, sizeof(int32_t));
    gather.sums = workload_allocate_results(workload, blocks);
    if (!workload_keep_data(workload, &gather, sizeof gather, failure))
        return false;

    pattern_fill_table(gather.table, options->table_elements);
    pattern_fill_indices(&options->pattern, gather.indices, count, options->table_elements);
    workload->items = blocks;
    workload->operations = count;
    return true;
}

static struct expectation expect(const void *data, size_t block)
{
    const struct gather_data *gather = data;
    double sum = 0;

    for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k++)
        sum += pattern_table_value(gather->indices[k]);
    return (struct expectation){.value = sum};
}

const struct kernel gather_kernel = {
    .name = "gather",
    .summary = "Indexed reads, with a chosen pattern and footprint",
    .unit = "reads",
    .options = OPTION_BIT(FOOTPRINT) | OPTION_BIT(SEED) | OPTION_BIT(PATTERN) | OPTION_BIT(STRIDE),
    .default_footprint = 64 << 20,
    .default_operations = 4e8,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(gather),
    .expect = expect,
};
