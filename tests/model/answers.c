/* One thread, with counts that can be worked out on paper. Usage: answers KIND [COUNT [STRIDE]] */
#include <immintrin.h>

#include "tests/model/lines.h"

enum { PASSES = 3, GATHERS = 1000 };

LINE_LOOP(warm, READ)
LINE_LOOP(reread, READ)
LINE_LOOP(overwrite, WRITE)
LINE_LOOP(increment, "incl (%0)")
LINE_LOOP(prefetch_near, "prefetcht0 64(%0)")
LINE_LOOP(prefetch_far, "prefetcht1 64(%0)")

/* The optimiser of Valgrind drops a load whose result is overwritten. */
LINE_LOOP(discard, "movl (%0), %%eax; xorl %%eax, %%eax")

/* 768 KiB of code, of eight instructions a line. */
void long_code(void);
__asm__(".text; .balign 64; .type long_code, @function; long_code:\n"
        ".rept 12288 * 8; .byte 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0; .endr; ret\n"
        ".size long_code, . - long_code");

/* Of eight lanes, two are masked off, and the others lie in three fresh lines. */
static APART __attribute__((target("avx2"))) int gather(const int *table)
{
    __m256i indices = _mm256_setr_epi32(0, 32, 1, 96, 64, 33, 128, 2);
    __m256i mask = _mm256_setr_epi32(-1, -1, -1, 0, -1, -1, 0, -1), sum = _mm256_setzero_si256();
    for (const int *at = table; at < table + GATHERS * 256; at += 256)
        sum = _mm256_add_epi32(sum, _mm256_mask_i32gather_epi32(sum, at, indices, mask, 4));
    return _mm256_extract_epi32(sum, 0);
}

/* Each would reach into a second line, but for its mask. */
static APART __attribute__((target("avx2"))) int load_masked(const int *table)
{
    __m256i mask = _mm256_setr_epi32(-1, -1, -1, -1, 0, 0, 0, 0), sum = _mm256_setzero_si256();
    for (const int *at = table; at < table + GATHERS * 256; at += 256)
        sum = _mm256_add_epi32(sum, _mm256_maskload_epi32(at + 12, mask));
    return _mm256_extract_epi32(sum, 0);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    long count = argc > 2 ? atol(argv[2]) : 0, stride = argc > 3 ? atol(argv[3]) : LINE;
    size_t size = count * labs(stride) + HUGE_PAGE;
    char *memory = fresh_memory(2 * size);
    if (is(kind, "huge"))
        madvise(memory, size, MADV_HUGEPAGE);
    if (stride < 0)
        memory += (count - 1) * -stride;

    if (is(kind, "read") || is(kind, "huge")) {
        warm(memory, count, stride, 1);
        reread(memory, count, stride, PASSES);
    } else if (is(kind, "write")) {
        overwrite(memory, count, stride, 1);
        increment(memory + size, count, stride, 1);
    } else if (is(kind, "prefetch")) {
        prefetch_near(memory - LINE, count, stride, 1);
        warm(memory, count, stride, 1);
        prefetch_far(memory + size - LINE, count, stride, 1);
        reread(memory + size, count, stride, 1);
    } else if (is(kind, "discard")) {
        discard(memory, count, stride, 1);
    } else if (is(kind, "code")) {
        for (int pass = 0; pass < PASSES; pass++)
            long_code();
    } else if (is(kind, "masks")) {
        return gather((int *)memory) + load_masked((int *)(memory + size));
    } else {
        return 2;
    }
    return 0;
}
