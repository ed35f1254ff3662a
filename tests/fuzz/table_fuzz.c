/* Reads a table of addresses and counts, with the command of the byte before it. */
#include "host/import/sheet.h"
#include "tests/fuzz/harness.h"

static void check_sums(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    AUTO(sheet) *sheet = sheet_parse(data, size, &error);
    g_assert(!sheet != !error);
    for (guint i = 0; sheet && i < sheet->events->len; i++) {
        const struct sheet_event *event = &g_array_index(sheet->events, struct sheet_event, i);
        uint64_t sum = 0;
        for (guint k = 0; k < event->counts->len; k++) {
            const struct sheet_count *count = &g_array_index(event->counts, struct sheet_count, k);
            g_assert(count->events && count->row < sheet->rows->len);
            sum += count->events;
        }
        g_assert(sum == event->sum && sum <= SHEET_COUNT_LIMIT);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    check_sums(data + 1, size - 1);
    g_autoptr(GBytes) file = g_bytes_new(data + 1, size - 1);
    harness_read(data[0], file, harness_program("founding.csv"), "--binary /spmv.mic");
    return 0;
}
