/* Twin loops that differ only in where their constants live: in the loop's own cache line, which
 * is then both fetched as code and read as data, or in .rodata. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

enum { SCALE = 3, OFFSET = 11 };

/* Adds SCALE * value + OFFSET, for each value of a block, to that block's sum. */
struct constants_data {
    int32_t *values;
    double *sums;
};

/* The padding fills the table's line, so the code is laid out alike with and without it. */
#define TABLE "2: .quad %c[scale], %c[offset]\n .balign 64, 0xcc\n"
#define TABLE_IN_RODATA ".pushsection .rodata\n .balign 64\n" TABLE ".popsection\n"

/* Assembly, because no compiler or flag may move the table or keep it in registers. The loop takes
 * at most 48 bytes of its line. Named labels would split the function in a profile. */
#define DEFINE_LOOP(name, table)                                                                   \
    static void name(const void *data, size_t begin, size_t end)                                   \
    {                                                                                              \
        const struct constants_data *constants = data;                                             \
        for (size_t block = begin; block < end; block++) {                                         \
            const int32_t *next = &constants->values[block * BLOCK];                               \
            int64_t sum = 0, term;                                                                 \
            __asm__("jmp 1f\n"                                                                     \
                    ".balign 64, 0xcc\n"                                                           \
                    "1: movslq (%[next]), %[term]\n"                                               \
                    "imulq 2f(%%rip), %[term]\n"                                                   \
                    "addq 2f+8(%%rip), %[term]\n"                                                  \
                    "addq %[term], %[sum]\n"                                                       \
                    "addq $4, %[next]\n"                                                           \
                    "cmpq %[stop], %[next]\n"                                                      \
                    "jb 1b\n"                                                                      \
                    "jmp 3f\n"                                                                     \
                    ".balign 16, 0xcc\n" table ".balign 64, 0xcc\n"                                \
                    "3:"                                                                           \
                    : [sum] "+&r"(sum), [next] "+&r"(next), [term] "=&r"(term)                     \
                    : [stop] "r"(next + BLOCK), [scale] "i"(SCALE), [offset] "i"(OFFSET)           \
                    : "cc", "memory");                                                             \
            constants->sums[block] += (double)sum;                                                 \
        }                                                                                          \
    }

DEFINE_LOOP(inline_scalar, TABLE)
DEFINE_LOOP(outline_scalar, TABLE_IN_RODATA)

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size), count = blocks * BLOCK;
    struct constants_data constants;

    constants.values = arena_allocate(&workload->arena, count, sizeof(int32_t));
    constants.sums = workload_allocate_results(workload, blocks);
    if (!workload_keep_data(workload, &constants, sizeof constants, failure))
        return false;

#pragma omp parallel for
    for (size_t k = 0; k < count; k++)
        constants.values[k] = (int32_t)pattern_table_value(k);
    workload->items = blocks;
    workload->operations = count;
    return true;
}

static struct expectation expect(const void *data, size_t block)
{
    double sum = 0;

    (void)data;
    for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k++)
        sum += SCALE * pattern_table_value(k) + OFFSET;
    return (struct expectation){.value = sum};
}

#define TWIN_FIELDS                                                                                \
    .unit = "elements", .default_size = 16 << 20, .default_operations = 4e9, .accumulates = true,  \
    .scalar_only = true, .set_up = set_up, .expect = expect

const struct kernel inline_kernel = {
    .name = "inline",
    .summary = "A loop that reads constants from its own line of code",
    .loops = {inline_scalar},
    TWIN_FIELDS,
};

const struct kernel outline_kernel = {
    .name = "outline",
    .summary = "The same loop with its constants in .rodata, as a control",
    .loops = {outline_scalar},
    TWIN_FIELDS,
};
