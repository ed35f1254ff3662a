/* Reads a perf.data with the command of the byte before it. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    g_autoptr(GBytes) file = g_bytes_new(data + 1, size - 1);
    harness_read(data[0], file, harness_program("earlier.perf"), "--binary /spmv.mic");
    return 0;
}
