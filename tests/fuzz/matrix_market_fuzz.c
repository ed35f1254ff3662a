/* Reads any bytes as a Matrix Market file. */
#include <math.h>

#include "kernels/matrix_market.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct matrix_market matrix;
    struct failure failure = {0};
    if (!matrix_market_parse(&matrix, (const char *)data, size, &failure)) {
        g_assert(*failure.message && !matrix.entries);
        for (const char *at = failure.message; *at; at++)
            g_assert(g_ascii_isprint(*at));
        return 0;
    }
    g_assert(matrix.count * sizeof *matrix.entries <= 8 * size);
    for (size_t i = 0; i < matrix.count; i++) {
        struct matrix_market_entry entry = matrix.entries[i];
        g_assert((size_t)entry.row < matrix.rows && (size_t)entry.column < matrix.columns);
        g_assert(isfinite(entry.value));
    }
    free(matrix.entries);
    return 0;
}
