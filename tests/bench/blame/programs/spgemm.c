/* The square of a sparse matrix by Gustavson's method: a symbolic pass, then a numeric one. */
#include "graph.h"

enum { ROWS = 100000, ROW_ENTRIES = 6, PRODUCTS = 2 };

static int start[ROWS + 1], last_row[ROWS];
static double accumulator[ROWS];

static void forget_rows(void)
{
    for (int j = 0; j < ROWS; j++)
        last_row[j] = -1;
}

static void count_entries(const struct graph *a)
{
    forget_rows();
    for (int i = 0; i < ROWS; i++) {
        int count = 0;
        for (int e = a->start[i]; e < a->start[i + 1]; e++) {
            int k = a->neighbour[e];
            for (int f = a->start[k]; f < a->start[k + 1]; f++) {
                int j = a->neighbour[f];
                if (last_row[j] != i) {
                    last_row[j] = i;
                    count++;
                }
            }
        }
        start[i + 1] = start[i] + count;
    }
}

static void multiply(const struct graph *a, const double *value, int *column, double *product)
{
    forget_rows();
    for (int i = 0; i < ROWS; i++) {
        int end = start[i];
        for (int e = a->start[i]; e < a->start[i + 1]; e++) {
            int k = a->neighbour[e];
            for (int f = a->start[k]; f < a->start[k + 1]; f++) {
                int j = a->neighbour[f];
                if (last_row[j] != i) {
                    last_row[j] = i;
                    column[end++] = j;
                }
                accumulator[j] += value[e] * value[f];
            }
        }
        for (int e = start[i]; e < end; e++) {
            product[e] = accumulator[column[e]];
            accumulator[column[e]] = 0;
        }
    }
}

int main(void)
{
    struct graph a = random_graph(ROWS, ROW_ENTRIES);
    count_entries(&a);
    int *column = NEW(int, start[ROWS]);
    double *product = NEW(double, start[ROWS]);
    for (int i = 0; i < PRODUCTS; i++) {
        double *value = random_vector(a.start[ROWS]);
        multiply(&a, value, column, product);
        printf("%g\n", sum_of(product, start[ROWS]));
        free(value);
    }
}
