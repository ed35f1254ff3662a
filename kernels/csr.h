/* Sparse matrices in compressed rows. Their arrays belong to an arena. */
#pragma once

#include "kernels/arena.h"
#include "kernels/options.h"

struct csr {
    size_t rows, columns, entries;
    size_t *row_start; /* rows + 1 of them */
    int32_t *column;
    double *value;
};

/* Random columns and small whole values. Rows lengthen linearly by the options' imbalance. */
bool csr_generate(struct csr *matrix, const struct options *options, struct arena *arena,
                  struct failure *failure);

/* Reads a Matrix Market file, which may be a pipe. */
bool csr_read(struct csr *matrix, const char *path, struct arena *arena, struct failure *failure);
