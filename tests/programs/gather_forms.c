/* gather_forms SET: runs gathers and scatters of known lanes in turn, while a file "go" exists.
 * First it prints what each of them touches, as a line of JSON. SET is avx2, avx512 or restarted.
 */
#include <asm/prctl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TABLE_SIZE = 1 << 20, REPEATS = 20000, DISPLACEMENT = 24, SCALE = 4, PAGE_STEP = 1024 };

struct operands {
    uint8_t index[64], mask[32];
    uint64_t base;
};

enum addressing { FLAT, NO_BASE, SEGMENT, NARROW };

#define FORM(name, load, instruction)                                                              \
    static void name(const struct operands *operands, long repeats)                                \
    {                                                                                              \
        register uint64_t base __asm__("r13") = operands->base;                                    \
        __asm__ volatile("1:" load ";" instruction "; dec %0; jnz 1b; vzeroupper"                  \
                         : "+r"(repeats)                                                           \
                         : "r"(operands), "r"(base), "b"(base)                                     \
                         : "xmm0", "xmm4", "xmm9", "xmm15", "memory", "cc");                       \
    }
#define VEX(name, index, mask, instruction)                                                        \
    FORM(name, "vmovdqu (%1), %%ymm" #index "; vmovdqu 64(%1), %%ymm" #mask, instruction)
#define EVEX(name, index, mask, instruction)                                                       \
    FORM(name, "vmovdqu32 (%1), %%zmm" #index "; kmovw 64(%1), %%k" #mask, instruction)

VEX(vex_dd, 4, 15, "vpgatherdd %%ymm15, 24(%%r13,%%ymm4,4), %%ymm0")
VEX(vex_dq, 15, 9, "vgatherdpd %%ymm9, 24(%%rbx,%%xmm15,4), %%ymm0")
VEX(vex_qd, 9, 4, "vgatherqps %%xmm4, 24(%%r13,%%ymm9,4), %%xmm0")
VEX(vex_qq, 4, 9, "vpgatherqq %%ymm9, 24(%%r13,%%ymm4,4), %%ymm0")
VEX(vex_short, 4, 9, "vpgatherqd %%xmm9, 24(%%r13,%%xmm4,4), %%xmm0")
VEX(vex_no_base, 4, 9, "vpgatherqq %%ymm9, 24(,%%ymm4,4), %%ymm0")
VEX(vex_segment, 4, 9, "vpgatherdd %%ymm9, %%gs:24(%%r13,%%ymm4,4), %%ymm0")
VEX(vex_narrow, 4, 9, "vpgatherdd %%ymm9, 24(%%ebx,%%ymm4,4), %%ymm0")
EVEX(evex_dd, 9, 1, "vgatherdps 24(%%r13,%%zmm9,4), %%zmm0%{%%k1%}")
EVEX(evex_dq, 31, 7, "vpgatherdq 24(%%rbx,%%ymm31,4), %%zmm0%{%%k7%}")
EVEX(evex_qd, 16, 2, "vpgatherqd 24(%%r13,%%zmm16,4), %%ymm0%{%%k2%}")
EVEX(evex_qq, 15, 3, "vgatherqpd 24(%%r13,%%zmm15,4), %%zmm20%{%%k3%}")
EVEX(evex_short, 20, 4, "vpgatherdq 24(%%r13,%%xmm20,4), %%xmm0%{%%k4%}")
EVEX(evex_scatter_dd, 25, 5, "vpscatterdd %%zmm0, 24(%%r13,%%zmm25,4)%{%%k5%}")
EVEX(evex_scatter_qq, 4, 6, "vscatterqpd %%ymm0, 24(%%r13,%%ymm4,4)%{%%k6%}")

#define NAMED(name) #name, name

static const struct form {
    const char *set, *name;
    void (*run)(const struct operands *, long);
    int lanes, index_size, element_size;
    unsigned mask;
    int step; /* from one index to the next */
    enum addressing addressing;
} forms[] = {
    {"avx2", NAMED(vex_dd), 8, 4, 4, 0xff, 1},
    {"avx2", NAMED(vex_dq), 4, 4, 8, 0xd, -32},
    {"avx2", NAMED(vex_qd), 4, 8, 4, 0xe, 5},
    {"avx2", NAMED(vex_qq), 4, 8, 8, 0xb, -2},
    {"avx2", NAMED(vex_short), 2, 8, 4, 0x3, 0},
    {"avx2", NAMED(vex_no_base), 4, 8, 8, 0x7, 16, NO_BASE},
    {"avx2", NAMED(vex_segment), 8, 4, 4, 0xb6, 7, SEGMENT},
    {"avx2", NAMED(vex_narrow), 8, 4, 4, 0x7c, -9, NARROW},
    {"avx512", NAMED(evex_dd), 16, 4, 4, 0xa5a6, 3},
    {"avx512", NAMED(evex_dq), 8, 4, 8, 0xffbe, -16},
    {"avx512", NAMED(evex_qd), 8, 8, 4, 0xff, 1},
    {"avx512", NAMED(evex_qq), 8, 8, 8, 0xe1, 2048},
    {"avx512", NAMED(evex_short), 2, 4, 8, 0xffff, 2},
    {"avx512", NAMED(evex_scatter_dd), 16, 4, 4, 0xf00f, -20},
    {"avx512", NAMED(evex_scatter_qq), 4, 8, 8, 0xe, 6},
    {"restarted", NAMED(vex_dd), 8, 4, 4, 0xff, PAGE_STEP},
};

enum { FORM_COUNT = sizeof forms / sizeof *forms };

/* Lane 0 is at `origin`, with a negative index where there is a base. */
static struct operands prepare(const struct form *form, uint64_t origin, uint64_t segment)
{
    int64_t first = form->addressing == NO_BASE ? (int64_t)(origin - DISPLACEMENT) / SCALE : -100;
    struct operands operands = {.base = origin - DISPLACEMENT - first * SCALE};
    operands.base -= form->addressing == SEGMENT ? segment : 0;
    operands.base += form->addressing == NARROW ? 0xbad00000000 : 0;
    memset(operands.index, 0x55, sizeof operands.index);

    /* Of a lane in a vector mask, only the top bit counts. */
    memset(operands.mask, 0xff, sizeof operands.mask);
    bool has_opmask = form->name[0] == 'e';
    if (has_opmask)
        memcpy(operands.mask, &form->mask, sizeof form->mask);
    for (int lane = 0; lane < form->lanes; lane++) {
        memcpy(operands.index + lane * form->index_size, &(int64_t){first + lane * form->step},
               form->index_size);
        if (!has_opmask && !(form->mask >> lane & 1))
            operands.mask[(lane + 1) * form->element_size - 1] = 0x7f;
    }
    return operands;
}

static void describe(const struct form *form, uint64_t origin)
{
    unsigned active = form->mask & ((1U << form->lanes) - 1);
    int64_t stride = form->step * SCALE;
    uint64_t first = origin + __builtin_ctz(active) * stride;
    uint64_t last = origin + (31 - __builtin_clz(active)) * stride;
    int lines = 0;
    for (int64_t lane = 0, previous = -1; lane < form->lanes; lane++) {
        int64_t line = (int64_t)(origin + lane * stride) / 64;
        if (active >> lane & 1 && line != previous) {
            lines++;
            previous = line;
        }
    }
    printf("{\"function\": \"%s\", \"lanes\": %d, \"active\": %d, \"lines\": %d, ", form->name,
           form->lanes, __builtin_popcount(active), lines);
    printf("\"stride\": %" PRId64 ", \"lowest\": %" PRIu64 ", \"highest\": %" PRIu64 "}\n",
           stride == form->element_size ? 0 : stride, stride < 0 ? last : first,
           (stride < 0 ? first : last) + form->element_size - 1);
}

int main(int argc, char **argv)
{
    char *table = mmap(NULL, TABLE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    uint64_t origin = (uint64_t)table + TABLE_SIZE / 2, segment = 0x123450000;
    if (argc != 2 || table == MAP_FAILED || syscall(SYS_arch_prctl, ARCH_SET_GS, segment))
        return 2;
    struct operands operands[FORM_COUNT];
    for (int i = 0; i < FORM_COUNT; i++) {
        operands[i] = prepare(&forms[i], origin, segment);
        if (strcmp(forms[i].set, argv[1]) == 0)
            describe(&forms[i], origin);
    }
    fflush(stdout);

    /* There, each lane of every other execution faults, and the gather starts again. */
    bool faults = strcmp(argv[1], "restarted") == 0;
    while (access("go", F_OK) == 0) {
        for (int i = 0; i < FORM_COUNT; i++)
            if (strcmp(forms[i].set, argv[1]) == 0)
                forms[i].run(&operands[i], faults ? 2 : REPEATS);
        if (faults)
            madvise(table, TABLE_SIZE, MADV_DONTNEED);
    }
    return 0;
}
