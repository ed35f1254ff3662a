/* Prints what OpenMP sees, and the sum of a sparse product. Usage: product ROWS */
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/model/product.h"

enum { COLUMN_BITS = 23, THREAD_LIMIT = 256, SHOWN_THREADS = 6 };

static double x[1 << COLUMN_BITS];
static long weights[1 << COLUMN_BITS];

int main(int argc, char **argv)
{
    static int cpus[THREAD_LIMIT];
    long rows = argc > 1 ? atol(argv[1]) : 0;
    double sum = 0;
    for (long i = 0; i < 1 << COLUMN_BITS; i += 4096)
        x[i] = (double)i;

#pragma omp parallel reduction(+ : sum)
    {
#pragma omp for
        for (long row = 0; row < rows; row++) {
            int columns[ROW_ENTRIES];
            for (int k = 0; k < ROW_ENTRIES; k++) {
                unsigned long mixed = (row * ROW_ENTRIES + k) * 0x9e3779b97f4a7c15;
                columns[k] =
                    (int)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> (64 - COLUMN_BITS));
            }
            sum += product_row(columns, x, weights);
        }
        cpus[omp_get_thread_num() % THREAD_LIMIT] = sched_getcpu();
    }

    printf("%.0f\n%d threads, %d CPUs\n", sum, omp_get_max_threads(), omp_get_num_procs());
    for (int i = 0; i < SHOWN_THREADS && i < omp_get_max_threads(); i++)
        printf("%s%d", i ? " " : "", cpus[i]);
    puts("");
    return 0;
}
