#include "kernels/csr.h"

#include "kernels/matrix_market.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_BYTES ((size_t)4 << 30)

static bool allocate(struct csr *matrix, struct arena *arena, struct failure *failure)
{
    matrix->row_start = arena_allocate(arena, matrix->rows + 1, sizeof(size_t));
    matrix->column = arena_allocate(arena, matrix->entries, sizeof(int32_t));
    matrix->value = arena_allocate(arena, matrix->entries, sizeof(double));
    return arena_check(arena, failure);
}

/* The integral of a length that rises linearly to `imbalance` times its start. */
static size_t entries_before(size_t row, const struct options *options)
{
    double rise = (double)(options->imbalance - 1) / (double)(options->imbalance + 1);
    double rest = 1 - (double)row / (double)options->size;
    return (size_t)((double)(row * options->row_entries) * (1 - rise * rest));
}

bool csr_generate(struct csr *matrix, const struct options *options, struct arena *arena,
                  struct failure *failure)
{
    *matrix = (struct csr){.rows = options->size,
                           .columns = options->table_elements,
                           .entries = entries_before(options->size, options)};
    if (!allocate(matrix, arena, failure))
        return false;
#pragma omp parallel for
    for (size_t row = 0; row <= matrix->rows; row++)
        matrix->row_start[row] = entries_before(row, options);
    pattern_fill_indices(&options->pattern, matrix->column, matrix->entries, matrix->columns);
    pattern_fill_table(matrix->value, matrix->entries);
    return true;
}

static bool compress_rows(struct csr *matrix, const struct matrix_market *market,
                          struct arena *arena, struct failure *failure)
{
    *matrix =
        (struct csr){.rows = market->rows, .columns = market->columns, .entries = market->count};
    if (!allocate(matrix, arena, failure))
        return false;

    /* A counting sort: each row_start first marks its row's end, and moves back as the row fills.
     */
    memset(matrix->row_start, 0, (matrix->rows + 1) * sizeof(size_t));
    for (size_t k = 0; k < market->count; k++)
        matrix->row_start[market->entries[k].row]++;
    for (size_t row = 1; row <= matrix->rows; row++)
        matrix->row_start[row] += matrix->row_start[row - 1];
    for (size_t k = market->count; k-- > 0;) {
        size_t place = --matrix->row_start[market->entries[k].row];
        matrix->column[place] = market->entries[k].column;
        matrix->value[place] = market->entries[k].value;
    }
    return true;
}

/* The caller frees *text, also after a failure. */
static bool read_text(FILE *file, char **text, size_t *length, struct failure *failure)
{
    struct stat status;
    bool too_long = fstat(fileno(file), &status) == 0 && (size_t)status.st_size >= MAX_FILE_BYTES;

    for (size_t capacity = 1 << 16; !too_long; capacity *= 2) {
        char *grown = realloc(*text, capacity);
        if (!grown)
            return failure_set(failure, "not enough memory to read it");
        *text = grown;
        *length += fread(*text + *length, 1, capacity - *length, file);
        if (ferror(file))
            return failure_set(failure, "%s", strerror(errno));
        /* The parser refuses binary data, so there is no need to read it to its end. */
        if (*length < capacity || memchr(*text, '\0', *length))
            return true;
        too_long = *length >= MAX_FILE_BYTES;
    }
    return failure_set(failure, "the file must be under %zu GiB", MAX_FILE_BYTES >> 30);
}

bool csr_read(struct csr *matrix, const char *path, struct arena *arena, struct failure *failure)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return failure_set(failure, "%s: %s", path, strerror(errno));

    char *text = NULL;
    size_t length = 0;
    struct matrix_market market = {0};
    struct failure cause;
    bool parsed = read_text(file, &text, &length, &cause) &&
                  matrix_market_parse(&market, text, length, &cause);
    fclose(file);
    free(text);
    if (!parsed)
        return failure_set(failure, "%.700s: %.300s", path, cause.message);

    bool compressed = compress_rows(matrix, &market, arena, failure);
    free(market.entries);
    return compressed;
}
