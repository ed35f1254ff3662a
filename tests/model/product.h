/* A sparse product with rows of equal length. */
#pragma once

enum { ROW_ENTRIES = 32 };

double product_row(const int *columns, const double *x, const long *weights);
