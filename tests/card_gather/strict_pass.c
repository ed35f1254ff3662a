/* Stands in for the workload's loop: faults as KNC does on an unaligned vector, and gets one lane
 * wrong on the tenth pass. */
#include "kernels/card/pass.h"

void __real_gather_pass(struct lanes *sums, const uint32_t *table, const struct lanes *indices,
                        const struct lanes *end);
void __wrap_gather_pass(struct lanes *sums, const uint32_t *table, const struct lanes *indices,
                        const struct lanes *end);

void __wrap_gather_pass(struct lanes *sums, const uint32_t *table, const struct lanes *indices,
                        const struct lanes *end)
{
    static uint32_t passes;
    /* Volatile, or the compiler would trust the type's alignment. */
    volatile uintptr_t sums_at = (uintptr_t)sums;
    volatile uintptr_t indices_at = (uintptr_t)indices;
    if ((sums_at | indices_at) % KNC_VECTOR_BYTES)
        __builtin_trap();
    __real_gather_pass(sums, table, indices, end);
    sums->lane[5] += __atomic_add_fetch(&passes, 1, __ATOMIC_RELAXED) == 10;
}
