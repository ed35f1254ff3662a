/* AVX2, which the model runs too. The compiler uses no vector register, so they keep their values
 * between statements. */
#include <cpuid.h>

#include "kernels/card/calibrate/loops.h"

enum { SAVES_YMM = 6 };

/* The assembler is told to refuse all that KNC lacks. */
__asm__(".arch .avx2\n.arch .xsave");

bool loop_has_vectors(void)
{
    uint32_t a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & SAVES_YMM) == SAVES_YMM && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}

/* Clearing the result first ends its dependence on the gather before. */
#define GATHER(line, indices)                                                                      \
    __asm__ volatile("vpxor %%ymm0, %%ymm0, %%ymm0\n"                                              \
                     "vpcmpeqd %%ymm3, %%ymm3, %%ymm3\n"                                           \
                     "vpgatherdd %%ymm3, (%0, %%" indices ", 4), %%ymm0"                           \
                     :                                                                             \
                     : "r"(line)                                                                   \
                     : "memory")

void loop_gather(struct walk *walk, uint64_t steps)
{
    const char *base = walk->base;
    uint64_t at = walk->at, mask = walk->mask;
    __asm__ volatile("vmovdqa (%0), %%ymm1\n vmovdqa 32(%0), %%ymm2"
                     :
                     : "r"(&walk->indices)
                     : "memory");
    for (; steps; steps--, at = walk_next(at, mask)) {
        GATHER(base + at, "ymm1");
        GATHER(base + at, "ymm2");
    }
    walk->at = at;
}

void loop_vector(struct walk *walk, uint64_t steps)
{
    char *base = walk->base;
    uint64_t at = walk->at, mask = walk->mask;
    for (; steps; steps--, at = walk_next(at, mask))
        __asm__ volatile(".irp half, 0, 32\n"
                         "vmovdqa \\half(%0), %%ymm0\n"
                         "vpaddd %%ymm0, %%ymm0, %%ymm0\n"
                         "vmovdqa %%ymm0, \\half(%0)\n"
                         ".endr"
                         :
                         : "r"(base + at)
                         : "memory");
    walk->at = at;
}

void loop_lone_gather(struct walk *walk, uint64_t steps)
{
    __asm__ volatile("vpxor %ymm1, %ymm1, %ymm1");
    LOOP_LONE(walk, steps, line, GATHER(line, "ymm1"),
              __asm__ volatile("vpaddd %ymm0, %ymm2, %ymm2"));
}

void loop_lone_prefetch(struct walk *walk, uint64_t steps)
{
    LOOP_LONE(walk, steps, line, __asm__ volatile("prefetcht0 (%0)" : : "r"(line)), );
}

void loop_lone_prefetch_l2(struct walk *walk, uint64_t steps)
{
    LOOP_LONE(walk, steps, line, __asm__ volatile("prefetcht1 (%0)" : : "r"(line)), );
}
