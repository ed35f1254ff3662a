#include "kernels/workload.h"

#include <string.h>

double *workload_allocate_results(struct workload *workload, size_t count)
{
    workload->result_count = count;
    workload->results = arena_allocate(&workload->arena, count, sizeof(double));
    return workload->results;
}

bool workload_keep_data(struct workload *workload, const void *data, size_t size,
                        struct failure *failure)
{
    void *copy = arena_allocate(&workload->arena, 1, size);

    if (!arena_check(&workload->arena, failure))
        return false;
    workload->data = memcpy(copy, data, size);
    return true;
}
