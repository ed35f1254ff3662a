/* Reads any bytes as a perf.data, and adds up what comes of them. */
#include "host/analysis/provenance.h"
#include "host/import/perf_capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) images = g_array_new(false, false, sizeof(struct perf_image));
    g_autoptr(GError) error = NULL;
    AUTO(capture) *capture = perf_capture_parse(data, size, false, images, &error);
    g_assert(!capture != !error);
    if (!capture)
        return 0;
    capture->imported_from = "perf.data";
    for (guint i = 0; i < images->len; i++)
        capture_claim_image(capture, g_array_index(images, struct perf_image, i).number);
    AUTO(profile) *profile = profile_load(capture, &(struct query){0}, NULL);
    g_assert(profile->total.samples == capture->events[0].samples);
    AUTO(table) *table = table_new();
    provenance_describe(profile, table);
    return 0;
}
