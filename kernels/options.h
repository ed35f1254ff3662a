/* The command line. */
#pragma once

#include "kernels/arena.h"
#include "kernels/form.h"
#include "kernels/mend.h"
#include "kernels/pattern.h"

enum option_key {
    /* Above the characters, so that argp gives them no short form. */
    OPTION_THREADS = 256,
    OPTION_REPEAT,
    OPTION_ISA,
    OPTION_SIZE,
    OPTION_PAGES,
    OPTION_MEND,
    OPTION_FOOTPRINT,
    OPTION_SEED,
    OPTION_PATTERN,
    OPTION_STRIDE,
    OPTION_ROW_ENTRIES,
    OPTION_IMBALANCE,
    OPTION_MATRIX,
    OPTION_OFFLOAD,
    OPTION_FIRST,
    OPTION_USED,
    OPTION_END,
};

#define OPTION_BIT(name) (1U << (OPTION_##name - OPTION_THREADS))

struct options {
    const struct kernel *kernel;
    unsigned given; /* OPTION_BITs */
    int threads;    /* 0 for OpenMP's default */
    size_t repeat;  /* 0 for the kernel's default */
    enum form form;
    size_t size;
    enum pages pages;
    enum mend mend;
    size_t used_percent;
    size_t table_elements; /* --footprint, in doubles */
    struct pattern pattern;
    size_t row_entries;
    size_t imbalance;
    const char *matrix;
    bool offload;
    bool small_first;
};

/* Exits after --help, and with status 2 on wrong usage. */
struct options options_parse(int argc, char **argv);
