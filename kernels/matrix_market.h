/* Matrix Market coordinate files: real, integer or pattern; general, symmetric or skew-symmetric.
 */
#pragma once

#include "kernels/failure.h"

#include <stdint.h>

/* Row and column count from 0. */
struct matrix_market_entry {
    int32_t row, column;
    double value;
};

/* Both triangles of a symmetric matrix are listed. Entries for one place add up. */
struct matrix_market {
    size_t rows, columns, count;
    struct matrix_market_entry *entries;
};

/* `text` needs no terminator. On success the caller frees `entries`, which takes at most 8 bytes
 * for each byte of text. On failure nothing is left to free, and the message names the line.
 *
 * Limits: rows, columns and entries below 2^31; rows and columns at most 2^20 plus 16 an entry, so
 * that a short file cannot call for huge vectors; values up to 1e250 in magnitude, so that products
 * stay finite, and up to 127 characters long. */
bool matrix_market_parse(struct matrix_market *matrix, const char *text, size_t length,
                         struct failure *failure);
