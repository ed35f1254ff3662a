/* The timed loops, and the data that each one takes. */
#pragma once

#include "kernels/csr.h"
#include "kernels/form.h"

#define DECLARE_LOOPS(name) form_loop name##_scalar, name##_avx2, name##_avx512

/* The item of the loops that have no rows: a whole number of vectors in every form. */
enum { BLOCK = 256 };

static inline size_t blocks_for(size_t elements)
{
    return (elements + BLOCK - 1) / BLOCK;
}

/* y += matrix * x. An item is a row. */
struct spmv_data {
    struct csr matrix;
    double *x, *y;
};
DECLARE_LOOPS(spmv);

/* Adds the indexed elements of each block to that block's sum. */
struct gather_data {
    double *table;
    int32_t *indices; /* followed by PREFETCH_DISTANCE spare ones */
    double *sums;
};
enum { PREFETCH_DISTANCE = 128 };
DECLARE_LOOPS(gather);
DECLARE_LOOPS(gather_broadcast);
DECLARE_LOOPS(gather_load);
DECLARE_LOOPS(gather_prefetch);

/* As gather, but a negative index is passed over, and so is a block past its length. */
struct sparse_data {
    double *table;
    int32_t *indices;
    size_t *lengths;
    double *sums;

    /* For the check */
    struct pattern pattern;
    size_t elements, used_percent;
};
DECLARE_LOOPS(sparse);

/* Adds up mass * x over each block, from either the structures or the two arrays. */
struct particle {
    double x, y, z, mass;
    double vx, vy, vz, charge;
};
struct particles_data {
    struct particle *structures;
    double *x, *mass;
    double *moments;
};
DECLARE_LOOPS(particles);
DECLARE_LOOPS(particles_soa);

/* table[indices[k]] = values[k]. Of equal indices the last one wins. */
struct scatter_data {
    double *table;
    int32_t *indices;
    double *values;
    int32_t *last_writer; /* for the check: each element's last k, or -1 */
};
DECLARE_LOOPS(scatter);

/* Adds the products of the two tables' indexed elements to each block's sum. */
struct pair_data {
    double *large, *small;
    int32_t *large_indices, *small_indices;
    double *sums;
    bool small_first;
};
DECLARE_LOOPS(pair);

/* Adds each atom's Lennard-Jones force to its three results. An item is an atom. */
struct force_data {
    double *x, *y, *z;
    size_t *list_start;
    int32_t *neighbours;
    double *forces;
};
DECLARE_LOOPS(force);

/* a = b + scale * c */
struct stream_data {
    double *a, *b, *c;
    double scale;
};
DECLARE_LOOPS(stream);
