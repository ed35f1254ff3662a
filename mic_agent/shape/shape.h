/* What a gather or scatter does with its lanes. The model, the tracer and the analysis of binaries
 * all classify through this, so it needs neither a C library nor floating point. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SHAPE_LANE_LIMIT = 16, SHAPE_LINE_SIZE = 64, SHAPE_PAGE_SIZE = 4096 };

/* Of the active lanes. A masked-off lane keeps its place, so a stride is from lane to lane. */
enum shape_pattern {
    SHAPE_UNIFORM,    /* one address */
    SHAPE_CONTIGUOUS, /* what a plain load would read */
    SHAPE_STRIDED,    /* any other fixed distance */
    SHAPE_CLUSTERED,  /* two lanes or more to a line, or all within two lines' length */
    SHAPE_RANDOM,
    SHAPE_UNKNOWN, /* too few lanes were active to tell */
    SHAPE_PATTERN_COUNT,
};

/* The pages that hold the data. */
enum shape_backing { SHAPE_BACKING_UNKNOWN, SHAPE_SMALL_PAGES, SHAPE_HUGE_PAGES };

struct shape_execution {
    uint64_t addresses[SHAPE_LANE_LIMIT]; /* those of masked-off lanes are not read */
    uint32_t mask;                        /* bit 0 is lane 0; bits past `lanes` are ignored */
    uint8_t lanes, element_size;
    enum shape_backing backing;
};

/* Sums over the executions of one site. It starts as zeroes, and has no padding. */
struct shape {
    uint64_t executions[SHAPE_PATTERN_COUNT];
    uint64_t empty; /* those with no active lane, which are among the unknown */
    uint64_t lanes, active_lanes;
    uint64_t lines, pages; /* distinct in each execution; pages of SHAPE_PAGE_SIZE */
    uint64_t spread;       /* lines from each execution's lowest address to its highest */
    uint64_t on_small_pages, on_huge_pages; /* executions */

    /* Over the executions whose predecessor is known: their number, and what it had not touched */
    uint64_t followers;
    uint64_t new_lines, new_pages;
    uint64_t far_lines; /* the new lines that are not next to one of its lines either */
    uint64_t travel;    /* lines between its lowest address and theirs */

    uint64_t lowest, highest; /* the first and last byte touched, if any lane was active */

    /* A majority vote among the strided executions: at least `stride_lead` had this stride. */
    int64_t stride; /* in bytes */
    uint64_t stride_lead;
};

/* The lines of an execution, by the low 32 bits of their numbers. */
struct shape_lines {
    uint32_t count;                             /* with repeats */
    uint32_t distinct;                          /* a bit for each that repeats no earlier one */
    uint32_t numbers[2 * SHAPE_LANE_LIMIT + 3]; /* an element may straddle two; then padding */
};

/* The last execution of a site by one thread. Zero it at the start, and after any gap. */
struct shape_trail {
    struct shape_lines lines[2]; /* in turns */
    unsigned last;
    int64_t stride;
    uint64_t lowest_line;
};

void shape_add(struct shape *shape, struct shape_trail *trail,
               const struct shape_execution *execution);

void shape_merge(struct shape *sum, const struct shape *part);
void shape_merge_times(struct shape *sum, const struct shape *part, uint64_t times);

uint64_t shape_executions(const struct shape *shape);

/* The commonest one that could be told, else SHAPE_UNKNOWN. */
enum shape_pattern shape_main_pattern(const struct shape *shape);

/* Whether most strided executions are sure to have had shape->stride. */
bool shape_has_stride(const struct shape *shape);
