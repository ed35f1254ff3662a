#include "kernels/options.h"

#include "kernels/kernel.h"

#include <argp.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 4096, MAX_ROW_ENTRIES = 1 << 20, MAX_IMBALANCE = 1000 };
enum { MIN_DEFAULT_INDICES = 1 << 20 }; /* so that a pass outlasts its barrier */
#define MAX_COUNT ((size_t)1 << 30)
#define MAX_FOOTPRINT ((size_t)16 << 30) /* all that a signed 32-bit index reaches */

#define COMMON_OPTIONS                                                                             \
    (OPTION_BIT(THREADS) | OPTION_BIT(REPEAT) | OPTION_BIT(ISA) | OPTION_BIT(SIZE) |               \
     OPTION_BIT(PAGES) | OPTION_BIT(MEND))
#define GENERATOR_OPTIONS                                                                          \
    (OPTION_BIT(SIZE) | OPTION_BIT(FOOTPRINT) | OPTION_BIT(SEED) | OPTION_BIT(ROW_ENTRIES) |       \
     OPTION_BIT(IMBALANCE))

static const struct kernel *const kernels[] = {
    &spmv_kernel,    &gather_kernel, &scatter_kernel,
    &pair_kernel,    &force_kernel,  &particles_kernel,
    &sparse_kernel,  &stream_kernel, &inline_kernel,
    &outline_kernel, NULL,
};

static const char *const table_names[] = {"large", "small", NULL};
static const char *const page_names[] = {
    [PAGES_DEFAULT] = "default", [PAGES_SMALL] = "small", [PAGES_HUGE] = "huge", NULL};
static const char *const mend_names[MEND_COUNT + 1] = {
    [MEND_NONE] = "none",       [MEND_BROADCAST] = "broadcast", [MEND_LOAD] = "load",
    [MEND_SOA] = "soa",         [MEND_COMPACT] = "compact",     [MEND_PREFETCH] = "prefetch",
    [MEND_REORDER] = "reorder", [MEND_REBALANCE] = "rebalance"};

static const struct argp_option option_table[] = {
    {NULL, 0, NULL, 0, "Every kernel:", 1},
    {"threads", OPTION_THREADS, "N", 0, "Threads (default: OMP_NUM_THREADS, or one a CPU)", 0},
    {"repeat", OPTION_REPEAT, "N", 0, "Passes over the data (default: about a second's worth)", 0},
    {"isa", OPTION_ISA, "FORM", 0, "scalar, avx2 or avx512 (default: the widest that runs)", 0},
    {"size", OPTION_SIZE, "N", 0, "Rows, indices, atoms or elements", 0},
    {"pages", OPTION_PAGES, "SIZE", 0, "default, small or huge: what to ask of the system", 0},
    {"mend", OPTION_MEND, "ADVICE", 0,
     "Follow the advice of `micprof gathers`: broadcast, load, prefetch or reorder (gather), "
     "soa (particles), compact (sparse) or rebalance (spmv)",
     0},
    {NULL, 0, NULL, 0, "Generated data:", 2},
    {"footprint", OPTION_FOOTPRINT, "BYTES", 0,
     "Size of the indexed table, such as 32K or 64M (spmv, gather, scatter, pair, sparse)", 0},
    {"seed", OPTION_SEED, "N", 0,
     "Seed of the random numbers (default: 1; not particles, stream, inline, outline)", 0},
    {NULL, 0, NULL, 0, "spmv:", 3},
    {"row-entries", OPTION_ROW_ENTRIES, "N", 0, "Mean entries in a row (default: 32)", 0},
    {"imbalance", OPTION_IMBALANCE, "N", 0,
     "Make the last row N times as long as the first, to load the threads unevenly", 0},
    {"matrix", OPTION_MATRIX, "FILE", 0, "Read a Matrix Market coordinate file instead", 0},
    {"offload", OPTION_OFFLOAD, NULL, 0, "Run in an `omp target` region", 0},
    {NULL, 0, NULL, 0, "gather, scatter and sparse:", 4},
    {"pattern", OPTION_PATTERN, "NAME", 0,
     "uniform, contiguous, strided, clustered or random (the default)", 0},
    {"stride", OPTION_STRIDE, "N", 0, "Stride of the strided pattern, in doubles (default: 8)", 0},
    {NULL, 0, NULL, 0, "pair:", 5},
    {"first", OPTION_FIRST, "TABLE", 0, "Which gather comes first: large (the default) or small",
     0},
    {NULL, 0, NULL, 0, "sparse:", 6},
    {"used", OPTION_USED, "PERCENT", 0, "Share of the places that hold an index (default: 10)", 0},
    {0},
};

static const char *option_name(int key)
{
    const struct argp_option *option = option_table;
    while (option->key != key)
        option++;
    return option->name;
}

static size_t parse_number(struct argp_state *state, int key, const char *text, size_t least,
                           size_t most)
{
    static const char suffixes[] = "KMG";
    char *end = NULL;
    size_t number = strtoull(text, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    int shift = suffix ? 10 * (int)(suffix - suffixes + 1) : 0;

    if (!isdigit((unsigned char)*text) || end[suffix != NULL] != '\0')
        argp_error(state, "--%s takes a whole number, which may end in K, M or G, not '%s'",
                   option_name(key), text);
    if (number > most >> shift || number << shift < least)
        argp_error(state, "--%s must be from %zu to %zu, not %s", option_name(key), least, most,
                   text);
    return number << shift;
}

static int parse_choice(struct argp_state *state, int key, const char *text,
                        const char *const *names)
{
    char choices[128] = "";
    size_t length = 0;

    for (int choice = 0; names[choice]; choice++) {
        if (strcmp(text, names[choice]) == 0)
            return choice;
        const char *separator = !choice ? "" : names[choice + 1] ? ", " : " or ";
        length +=
            snprintf(choices + length, sizeof choices - length, "%s%s", separator, names[choice]);
    }
    argp_error(state, "--%s takes %s, not '%s'", option_name(key), choices, text);
    return 0;
}

static const struct kernel *parse_kernel(struct argp_state *state, const char *name)
{
    if (state->arg_num > 0)
        argp_error(state, "unexpected argument '%s' after the kernel's name", name);
    for (const struct kernel *const *kernel = kernels; *kernel; kernel++)
        if (strcmp(name, (*kernel)->name) == 0)
            return *kernel;
    argp_error(state, "unknown kernel '%s'", name);
    return NULL;
}

static void refuse(struct argp_state *state, unsigned refused, const char *context)
{
    const struct options *options = state->input;

    for (int key = OPTION_THREADS; key < OPTION_END; key++)
        if (options->given & refused & (1U << (key - OPTION_THREADS)))
            argp_error(state, "--%s does not apply to %s", option_name(key), context);
}

static void finish(struct argp_state *state, struct options *options)
{
    const struct kernel *kernel = options->kernel;

    refuse(state, ~(COMMON_OPTIONS | kernel->options), kernel->name);
    if (options->matrix)
        refuse(state, GENERATOR_OPTIONS, "a matrix from a file");
    if (options->offload)
        refuse(state, OPTION_BIT(ISA) | OPTION_BIT(MEND), "--offload");
    if (options->mend && !(kernel->mends >> options->mend & 1))
        argp_error(state, "--mend %s does not apply to %s", mend_names[options->mend],
                   kernel->name);
    if (kernel->scalar_only && options->form != FORM_SCALAR) {
        refuse(state, OPTION_BIT(ISA), "a kernel that has only the scalar form");
        options->form = FORM_SCALAR;
    }
    if (options->pattern.kind != PATTERN_STRIDED)
        refuse(state, OPTION_BIT(STRIDE), "any pattern but --pattern strided");
    if (!options->table_elements)
        options->table_elements = kernel->default_footprint / sizeof(double);
    if (!options->size)
        options->size = kernel->default_size;
    if (!options->size)
        options->size = options->table_elements > MIN_DEFAULT_INDICES ? options->table_elements
                                                                      : MIN_DEFAULT_INDICES;
}

static bool store_option(struct argp_state *state, int key, const char *text)
{
    struct options *options = state->input;

    switch (key) {
    case OPTION_THREADS:
        options->threads = (int)parse_number(state, key, text, 1, MAX_THREADS);
        break;
    case OPTION_REPEAT:
        options->repeat = parse_number(state, key, text, 1, MAX_COUNT);
        break;
    case OPTION_ISA:
        options->form = parse_choice(state, key, text, form_names);
        break;
    case OPTION_SIZE:
        options->size = parse_number(state, key, text, 1, MAX_COUNT);
        break;
    case OPTION_PAGES:
        options->pages = parse_choice(state, key, text, page_names);
        break;
    case OPTION_MEND:
        options->mend = parse_choice(state, key, text, mend_names);
        break;
    case OPTION_USED:
        options->used_percent = parse_number(state, key, text, 0, 100);
        break;
    case OPTION_FOOTPRINT:
        options->table_elements =
            parse_number(state, key, text, sizeof(double), MAX_FOOTPRINT) / sizeof(double);
        break;
    case OPTION_SEED:
        options->pattern.seed = parse_number(state, key, text, 0, UINT32_MAX);
        break;
    case OPTION_PATTERN:
        options->pattern.kind = parse_choice(state, key, text, pattern_names);
        break;
    case OPTION_STRIDE:
        options->pattern.stride = parse_number(state, key, text, 1, MAX_COUNT);
        break;
    case OPTION_ROW_ENTRIES:
        options->row_entries = parse_number(state, key, text, 1, MAX_ROW_ENTRIES);
        break;
    case OPTION_IMBALANCE:
        options->imbalance = parse_number(state, key, text, 1, MAX_IMBALANCE);
        break;
    case OPTION_MATRIX:
        options->matrix = text;
        break;
    case OPTION_OFFLOAD:
        options->offload = true;
        break;
    case OPTION_FIRST:
        options->small_first = parse_choice(state, key, text, table_names) == 1;
        break;
    default:
        return false;
    }
    return true;
}

static error_t parse_argument(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;

    if (key == ARGP_KEY_ARG)
        options->kernel = parse_kernel(state, text);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a kernel, such as spmv");
    else if (key == ARGP_KEY_END)
        finish(state, options);
    else if (store_option(state, key, text))
        options->given |= 1U << (key - OPTION_THREADS);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static char *add_kernels_to_help(int key, const char *text, void *input)
{
    char *help = NULL;
    size_t length = 0;
    FILE *stream = key == ARGP_KEY_HELP_PRE_DOC ? open_memstream(&help, &length) : NULL;

    (void)input;
    if (!stream)
        return (char *)text;
    fprintf(stream, "%s\n\n Kernels:", text);
    for (const struct kernel *const *kernel = kernels; *kernel; kernel++)
        fprintf(stream, "\n  %-11s%s", (*kernel)->name, (*kernel)->summary);
    fclose(stream);
    return help;
}

struct options options_parse(int argc, char **argv)
{
    static const struct argp parser = {
        .options = option_table,
        .parser = parse_argument,
        .args_doc = "KERNEL",
        .doc = "Run an OpenMP workload to profile, and check its result.\v"
               "Numbers may end in K, M or G (powers of 1024). Threads are pinned, unless "
               "OMP_PROC_BIND, OMP_PLACES, GOMP_CPU_AFFINITY or KMP_AFFINITY is set.\n\n"
               "Examples:\n"
               "  micprof-kernel spmv --threads 244 --imbalance 4\n"
               "  micprof-kernel gather --pattern strided --stride 3 --footprint 32K\n\n"
               "Exit status: 0 right result, 1 wrong result or failure, 2 wrong usage.",
        .help_filter = add_kernels_to_help,
    };
    struct options options = {
        .form = form_widest(),
        .pattern = {.kind = PATTERN_RANDOM, .stride = 8, .seed = 1},
        .row_entries = 32,
        .imbalance = 1,
        .used_percent = 10,
    };

#ifdef MICPROF_VERSION /* a build by hand, for the card, has none */
    argp_program_version = "micprof-kernel " MICPROF_VERSION;
#endif
    argp_err_exit_status = 2;
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    return options;
}
