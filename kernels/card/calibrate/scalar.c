#include "kernels/card/calibrate/loops.h"
#include "kernels/random.h"

enum { CHAIN_SEED = 3, HOP_BYTES = 24 };

static char **link_of(const struct walk *walk, uint64_t line)
{
    return (char **)(walk->base + line * walk->stride);
}

/* Sattolo's shuffle, which leaves a single cycle. */
void loop_link_data(struct walk *walk, uint64_t lines)
{
    for (uint64_t i = 0; i < lines; i++)
        *link_of(walk, i) = (char *)link_of(walk, i);
    for (uint64_t i = lines - 1; i > 0; i--) {
        char **other = link_of(walk, random_below(CHAIN_SEED, i, i)), *next = *other;
        *other = *link_of(walk, i);
        *link_of(walk, i) = next;
    }
    walk->at = (uintptr_t)walk->base;
}

#define UNROLLED(step) "1: .rept %c[unrolled]\n" step "\n.endr\n sub %[unrolled], %[steps]\n jnz 1b"

void loop_read(struct walk *walk, uint64_t steps)
{
    __asm__ volatile(UNROLLED("mov (%[at]), %[at]")
                     : [at] "+r"(walk->at), [steps] "+r"(steps)
                     : [unrolled] "i"(UNROLLED_STEPS)
                     : "memory");
}

void loop_update(struct walk *walk, uint64_t steps)
{
    __asm__ volatile(UNROLLED("xor %%r10d, %%r10d\n"
                              "lock xadd %%r10, (%[at])\n"
                              "mov %%r10, %[at]")
                     : [at] "+r"(walk->at), [steps] "+r"(steps)
                     : [unrolled] "i"(UNROLLED_STEPS)
                     : "r10", "memory");
}

/* The offsets are those of walk_next, with the walk's own stride. */
void loop_write(struct walk *walk, uint64_t steps)
{
    __asm__ volatile(UNROLLED("mov %[steps], 8(%[base], %[at])\n"
                              "lea (%[stride], %[at], 4), %%r10\n"
                              "add %%r10, %[at]\n"
                              "and %[mask], %[at]")
                     : [at] "+&r"(walk->at), [steps] "+&r"(steps)
                     : [base] "r"(walk->base), [mask] "r"(walk->mask), [stride] "r"(walk->stride),
                       [unrolled] "i"(UNROLLED_STEPS)
                     : "r10", "memory");
}

void loop_stream(struct walk *walk, uint64_t steps)
{
    const char *base = walk->base;
    uint64_t at = walk->at, mask = walk->mask;
    for (; steps; steps -= UNROLLED_STEPS, at = (at + UNROLLED_STEPS * LINE_BYTES) & mask)
        __asm__ volatile(
            ".set offset, 0\n"
            ".rept %c[unrolled]\n"
            "mov offset(%[first]), %%r10\n"
            ".set offset, offset + %c[line]\n"
            ".endr"
            :
            : [first] "r"(base + at), [line] "i"(LINE_BYTES), [unrolled] "i"(UNROLLED_STEPS)
            : "r10", "memory");
    walk->at = at;
}

/* What each line of code holds. It counts a step, and jumps on or returns the next line's address.
 * It lies among the program's own code, so that the check of KNC's instructions sees it. */
extern const char hop_start[], hop_jumped[], hop_addressed[];
__asm__(".pushsection .text\n"
        "hop_start: dec %rdi\n"
        "    jz hop_jumped\n"
        "    {disp32} jmp hop_start\n"
        "hop_jumped: lea hop_start(%rip), %rax\n"
        "hop_addressed: ret\n"
        ".org hop_start + 24, 0x90\n"
        ".popsection");

/* Both instructions end in the distance from their own end. */
static void aim(char *end, const char *target)
{
    int32_t distance = (int32_t)(target - end);
    __builtin_memcpy(end - sizeof distance, &distance, sizeof distance);
}

void loop_link_code(struct walk *walk, uint64_t lines)
{
    loop_link_data(walk, lines);
    for (char *line = walk->base; line < walk->base + lines * LINE_BYTES; line += LINE_BYTES) {
        const char *next = *(char **)line;
        __builtin_memcpy(line, hop_start, HOP_BYTES);
        aim(line + (hop_jumped - hop_start), next);
        aim(line + (hop_addressed - hop_start), next);
    }
}

void loop_code(struct walk *walk, uint64_t steps)
{
    walk->at = ((uint64_t(*)(uint64_t))walk->at)(steps);
}

void loop_lone_load(struct walk *walk, uint64_t steps)
{
    uint64_t value;
    LOOP_LONE(walk, steps, line,
              __asm__ volatile("mov (%1), %0"
                               : "=r"(value)
                               : "r"(line)),
              __asm__ volatile("add %0, %%r10"
                               :
                               : "r"(value)
                               : "r10"));
}
