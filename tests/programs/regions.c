/* regions PAGES: one function with two OpenMP regions. The first stores to so many fresh pages, and
 * the second loads from twice as many. */
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

int main(int argc, char **argv)
{
    long count = argc == 2 ? atol(argv[1]) : 0, sum = 0;
    volatile char *pages =
        mmap(NULL, 3 * count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return 2;
    madvise((void *)pages, 3 * count * PAGE, MADV_NOHUGEPAGE);
#pragma omp parallel for num_threads(2)
    for (long i = 0; i < count; i++)
        pages[i * PAGE] = 1;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (long i = count; i < 3 * count; i++)
        sum += pages[i * PAGE];
    return sum != 0;
}
