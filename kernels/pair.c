/* A gather that misses and one that hits, back to back: a test of a profiler's blame. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

enum { SMALL_ELEMENTS = 64 };

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size), count = blocks * BLOCK;
    struct pattern small_pattern = {.kind = PATTERN_RANDOM, .seed = ~options->pattern.seed};
    struct pair_data pair = {.small_first = options->small_first};

    pair.large = arena_allocate(&workload->arena, options->table_elements, sizeof(double));
    pair.small = arena_allocate(&workload->arena, SMALL_ELEMENTS, sizeof(double));
    pair.large_indices = arena_allocate(&workload->arena, count, sizeof(int32_t));
    pair.small_indices = arena_allocate(&workload->arena, count, sizeof(int32_t));
    pair.sums = workload_allocate_results(workload, blocks);
    if (!workload_keep_data(workload, &pair, sizeof pair, failure))
        return false;

    pattern_fill_table(pair.large, options->table_elements);
    pattern_fill_table(pair.small, SMALL_ELEMENTS);
    pattern_fill_indices(&options->pattern, pair.large_indices, count, options->table_elements);
    pattern_fill_indices(&small_pattern, pair.small_indices, count, SMALL_ELEMENTS);
    workload->items = blocks;
    workload->operations = count;
    return true;
}

static struct expectation expect(const void *data, size_t block)
{
    const struct pair_data *pair = data;
    double sum = 0;

    for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k++)
        sum += pattern_table_value(pair->large_indices[k]) *
               pattern_table_value(pair->small_indices[k]);
    return (struct expectation){.value = sum};
}

const struct kernel pair_kernel = {
    .name = "pair",
    .summary = "A gather that misses and a cached one, back to back",
    .unit = "pairs",
    .options = OPTION_BIT(FOOTPRINT) | OPTION_BIT(SEED) | OPTION_BIT(FIRST),
    .default_size = 4 << 20,
    .default_footprint = 256 << 20,
    .default_operations = 3e8,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(pair),
    .expect = expect,
};
