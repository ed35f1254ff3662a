#include "kernels/card/calibrate/exercise.h"

#include <linux/mman.h>

#include "kernels/card/program.h"

enum { HUGE_PAGE = 2 << 20, FEWEST_BYTES = 4096, MOST_BYTES = 1 << 30 };
enum { NEEDS_VECTORS = 1, IS_REMOTE = 2, ON_SMALL_PAGES = 4 };

static const struct loop {
    const char *name;
    loop_function *run;
    void (*link)(struct walk *walk, uint64_t lines); /* without it, the size is a power of two */
    unsigned traits;
} loops[] = {
    {"read", loop_read, loop_link_data},
    {"read-small-pages", loop_read, loop_link_data, ON_SMALL_PAGES},
    {"read-remote", loop_read, loop_link_data, IS_REMOTE},
    {"update", loop_update, loop_link_data},
    {"update-remote", loop_update, loop_link_data, IS_REMOTE},
    {"write", loop_write},
    {"write-remote", loop_write, NULL, IS_REMOTE},
    {"stream", loop_stream},
    {"code", loop_code, loop_link_code},
    {"gather", loop_gather, NULL, NEEDS_VECTORS},
    {"vector", loop_vector, NULL, NEEDS_VECTORS},
    {"lone-load", loop_lone_load},
    {"lone-gather", loop_lone_gather, NULL, NEEDS_VECTORS},
    {"lone-prefetch", loop_lone_prefetch, NULL, NEEDS_VECTORS},
    {"lone-prefetch-l2", loop_lone_prefetch_l2, NULL, NEEDS_VECTORS},
    {0},
};

static bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

static uint64_t take_number(const char **rest, uint64_t otherwise)
{
    if (**rest != ':')
        return otherwise;
    ++*rest;
    return text_number(rest, 10);
}

void exercise_parse(struct exercise *exercise, const char *word)
{
    for (const struct loop *loop = loops; loop->name; loop++) {
        const char *rest = text_after(word, loop->name);
        if (!rest || *rest != ':')
            continue;
        uint64_t bytes = take_number(&rest, 0), lines = take_number(&rest, 1);
        bool takes_any_size = loop->link && !(loop->traits & IS_REMOTE);
        if (*rest || bytes < FEWEST_BYTES || bytes > MOST_BYTES || lines > KNC_LANES ||
            !is_power_of_two(lines) || !(takes_any_size || is_power_of_two(bytes)))
            program_fail(EXIT_USAGE, "'@' has a size that its loop does not take", word, NULL);
        *exercise = (struct exercise){.loop = loop, .bytes = bytes, .gathered_lines = lines};
        return;
    }
    program_fail(EXIT_USAGE, "'@' names no loop; --help lists them", word, NULL);
}

bool exercise_can_run(const struct exercise *exercise)
{
    return !(exercise->loop->traits & NEEDS_VECTORS) || loop_has_vectors();
}

bool exercise_is_remote(const struct exercise *exercise)
{
    return exercise->loop->traits & IS_REMOTE;
}

/* Room to start on a huge page, and to end on one after a gather's skew. */
static uint64_t mapped_bytes(const struct exercise *exercise)
{
    return exercise->bytes + 3 * HUGE_PAGE;
}

/* Each of a gather's lines walks over its own part of the footprint. The parts are skewed by a
 * line, so that the lines of one gather fall in different sets. */
static void spread_lanes(struct exercise *exercise)
{
    uint64_t part_bytes = exercise->bytes / exercise->gathered_lines;
    exercise->walk.mask = part_bytes - 1;
    for (uint64_t lane = 0; lane < KNC_LANES; lane++) {
        uint64_t part = lane * exercise->gathered_lines / KNC_LANES;
        exercise->walk.indices.lane[lane] =
            part * (part_bytes + LINE_BYTES) / sizeof(uint32_t) + lane;
    }
}

void exercise_begin(struct exercise *exercise)
{
    const struct loop *loop = exercise->loop;
    uint64_t size = mapped_bytes(exercise);
    exercise->mapping = program_allocate(size);
    SYS(madvise, exercise->mapping, size,
        loop->traits & ON_SMALL_PAGES ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    char *base = exercise->mapping + -(uintptr_t)exercise->mapping % HUGE_PAGE;

    /* Remote lines have no neighbours, which a prefetcher would bring along. */
    exercise->walk = (struct walk){
        .base = base, .stride = exercise_is_remote(exercise) ? 2 * LINE_BYTES : LINE_BYTES};
    spread_lanes(exercise);

    /* Pages that were only read would all be the kernel's one page of zeroes. */
    for (uint64_t at = 0; at <= exercise->bytes; at += SYS_PAGE_SIZE)
        base[at] = 1;
    if (loop->link)
        loop->link(&exercise->walk, exercise_lines(exercise));
    long result =
        loop->run == loop_code ? SYS(mprotect, exercise->mapping, size, PROT_READ | PROT_EXEC) : 0;
    if (result < 0)
        program_fail(EXIT_FAILED, "may not run the code that it makes (errno #)", NULL,
                     NUMBERS(-result));
}

void exercise_refresh(const struct exercise *exercise)
{
    struct walk walk = {.base = exercise->walk.base, .mask = UINT64_MAX};
    loop_stream(&walk, exercise_lines(exercise) / UNROLLED_STEPS * UNROLLED_STEPS);
}

void exercise_run(struct exercise *exercise, uint64_t steps)
{
    exercise->loop->run(&exercise->walk, steps);
}

void exercise_end(struct exercise *exercise)
{
    SYS(munmap, exercise->mapping, mapped_bytes(exercise));
}
