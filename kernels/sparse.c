/* Reads a table through a list in which most places are unused. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"
#include "kernels/random.h"

enum { UNUSED = -1 };

static int32_t index_at(const struct sparse_data *sparse, size_t k)
{
    bool is_used = random_below(~sparse->pattern.seed, k, 100) < sparse->used_percent;
    return is_used ? pattern_index(&sparse->pattern, k, sparse->elements) : UNUSED;
}

static void fill_block(const struct sparse_data *sparse, size_t block, bool compacts)
{
    int32_t *indices = &sparse->indices[block * BLOCK];
    size_t length = 0;

    for (size_t k = 0; k < BLOCK; k++) {
        indices[k] = UNUSED;
        indices[length] = index_at(sparse, block * BLOCK + k);
        length += !compacts || indices[length] != UNUSED;
    }
    sparse->lengths[block] = length;
}

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size);
    struct sparse_data sparse = {.pattern = options->pattern,
                                 .elements = options->table_elements,
                                 .used_percent = options->used_percent};

    sparse.table = arena_allocate(&workload->arena, sparse.elements, sizeof(double));
    sparse.indices = arena_allocate(&workload->arena, blocks * BLOCK, sizeof(int32_t));
    sparse.lengths = arena_allocate(&workload->arena, blocks, sizeof(size_t));
    sparse.sums = workload_allocate_results(workload, blocks);
    if (!workload_keep_data(workload, &sparse, sizeof sparse, failure))
        return false;

    pattern_fill_table(sparse.table, sparse.elements);
#pragma omp parallel for
    for (size_t block = 0; block < blocks; block++)
        fill_block(&sparse, block, options->mend == MEND_COMPACT);
    workload->items = blocks;
    workload->operations = blocks * BLOCK;
    return true;
}

static struct expectation expect(const void *data, size_t block)
{
    double sum = 0;

    for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k++) {
        int32_t index = index_at(data, k);
        sum += index == UNUSED ? 0 : pattern_table_value(index);
    }
    return (struct expectation){.value = sum};
}

const struct kernel sparse_kernel = {
    .name = "sparse",
    .summary = "Indexed reads under a mask that is mostly empty",
    .unit = "places",
    .options = OPTION_BIT(FOOTPRINT) | OPTION_BIT(SEED) | OPTION_BIT(PATTERN) | OPTION_BIT(STRIDE) |
               OPTION_BIT(USED),
    .mends = MEND_BIT(COMPACT),
    .default_footprint = 128 << 10,
    .default_operations = 1e9,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(sparse),
    .expect = expect,
};
