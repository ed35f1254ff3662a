/* A triad: memory traffic with no gather, as a control. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

enum { SCALE = 3 };

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t count = blocks_for(options->size) * BLOCK;
    struct stream_data stream = {.scale = SCALE};

    stream.a = workload_allocate_results(workload, count);
    stream.b = arena_allocate(&workload->arena, count, sizeof(double));
    stream.c = arena_allocate(&workload->arena, count, sizeof(double));
    if (!workload_keep_data(workload, &stream, sizeof stream, failure))
        return false;

#pragma omp parallel for
    for (size_t k = 0; k < count; k++) {
        stream.b[k] = pattern_table_value(k);
        stream.c[k] = pattern_table_value(k + 1);
    }
    workload->items = count / BLOCK;
    workload->operations = count;
    return true;
}

static struct expectation expect(const void *data, size_t k)
{
    (void)data;
    return (struct expectation){.value =
                                    pattern_table_value(k) + SCALE * pattern_table_value(k + 1)};
}

const struct kernel stream_kernel = {
    .name = "stream",
    .summary = "A triad with no gather, as a control",
    .unit = "elements",
    .default_size = 8 << 20,
    .default_operations = 3e9,
    .set_up = set_up,
    .loops = FORM_LOOPS(stream),
    .expect = expect,
};
