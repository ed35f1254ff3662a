/* Reads any text as a stored calibration, behind a first line with its checksum. */
#include "host/calibration/store.h"
#include "tests/fuzz/harness.h"

enum { MACHINE = 1 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calibration_free(store_parse((const char *)data, size, MACHINE, NULL));

    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "# micprof calibration 1 %s\n", sum);
    g_string_append_len(text, (const char *)data, (gssize)size);
    g_autoptr(GError) error = NULL;
    AUTO(calibration) *calibration = store_parse(text->str, text->len, MACHINE, &error);
    g_assert(!calibration != !error);
    return 0;
}
