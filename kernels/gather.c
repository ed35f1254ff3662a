/* Reads a table through indices of a chosen pattern. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

#include <string.h>

enum { WINDOW = 2048 }; /* doubles in half of the smallest L1 */

/* A counting sort of the indices by the window of the table that each lies in. */
static bool fill_by_window(int32_t *indices, size_t count, const struct options *options,
                           struct arena *arena, struct failure *failure)
{
    size_t elements = options->table_elements, windows = elements / WINDOW + 2;
    size_t *starts = arena_allocate(arena, windows, sizeof *starts);

    if (!arena_check(arena, failure))
        return false;
    memset(starts, 0, windows * sizeof *starts);
    for (size_t k = 0; k < count; k++)
        starts[pattern_index(&options->pattern, k, elements) / WINDOW + 1]++;
    for (size_t window = 1; window < windows; window++)
        starts[window] += starts[window - 1];
    for (size_t k = 0; k < count; k++) {
        int32_t index = pattern_index(&options->pattern, k, elements);
        indices[starts[index / WINDOW]++] = index;
    }
    return true;
}

static bool check_mend(const struct options *options, struct failure *failure)
{
    if (options->mend == MEND_BROADCAST && options->pattern.kind != PATTERN_UNIFORM)
        return failure_set(failure, "--mend broadcast needs --pattern uniform");
    if (options->mend == MEND_LOAD &&
        (options->pattern.kind != PATTERN_CONTIGUOUS || options->table_elements % PATTERN_GROUP))
        return failure_set(
            failure,
            "--mend load needs --pattern contiguous, and a --footprint that is a multiple of 64");
    return true;
}

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size), count = blocks * BLOCK;
    struct gather_data gather;

    if (!check_mend(options, failure))
        return false;
    gather.table = arena_allocate(&workload->arena, options->table_elements, sizeof(double));
    gather.indices = arena_allocate(&workload->arena, count + PREFETCH_DISTANCE, sizeof(int32_t));
    gather.sums = workload_allocate_results(workload, blocks);
    if (!workload_keep_data(workload, &gather, sizeof gather, failure))
        return false;

    pattern_fill_table(gather.table, options->table_elements);
    memset(&gather.indices[count], 0, PREFETCH_DISTANCE * sizeof(int32_t));
    workload->items = blocks;
    workload->operations = count;
    if (options->mend == MEND_REORDER)
        return fill_by_window(gather.indices, count, options, &workload->arena, failure);
    pattern_fill_indices(&options->pattern, gather.indices, count, options->table_elements);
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
    .mends = MEND_BIT(BROADCAST) | MEND_BIT(LOAD) | MEND_BIT(PREFETCH) | MEND_BIT(REORDER),
    .default_footprint = 64 << 20,
    .default_operations = 4e8,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(gather),
    .mended_loops = {[MEND_BROADCAST] = FORM_LOOPS(gather_broadcast),
                     [MEND_LOAD] = FORM_LOOPS(gather_load),
                     [MEND_PREFETCH] = FORM_LOOPS(gather_prefetch)},
    .expect = expect,
};
