#include "host/import/sheet_capture.h"

#include "host/base/file.h"
#include "host/binary/debug_files.h"
#include "host/binary/offload.h"
#include "host/import/meaning.h"
#include "host/import/sheet_fit.h"
#include "host/import/staging.h"

/* The default event, the one asked for, and those that blame and the ceiling draw on. */
static bool is_needed(const struct sheet *sheet, guint index, const char *wanted)
{
    const char *name = g_array_index(sheet->events, struct sheet_event, index).column->event.name;
    static const char *const evidence[] = {"CODE_CACHE_MISS",       "CPU_CLK_UNHALTED",
                                           "INSTRUCTIONS_EXECUTED", "CPU_CLK_UNHALTED.THREAD",
                                           "INST_RETIRED.ANY",      NULL};
    return index == 0 || (wanted && g_ascii_strcasecmp(name, wanted) == 0) ||
           g_strv_contains(evidence, name);
}

/* Gives the struct sheet_event of each event that it adds to the run. */
static GPtrArray *choose_events(const struct sheet *sheet, const char *wanted, struct run *run)
{
    GPtrArray *chosen = g_ptr_array_new();
    guint spare = WIRE_EVENT_LIMIT;
    for (guint i = 0; i < sheet->events->len; i++)
        spare -= spare && is_needed(sheet, i, wanted);
    for (guint i = 0; i < sheet->events->len && run->event_count < WIRE_EVENT_LIMIT; i++) {
        if (!is_needed(sheet, i, wanted)) {
            if (!spare)
                continue;
            spare--;
        }
        struct sheet_event *event = &g_array_index(sheet->events, struct sheet_event, i);
        g_ptr_array_add(chosen, event);
        run->events[run->event_count++] = event->column->event;
    }
    return chosen;
}

static uint64_t common_divisor(const GArray *counts)
{
    uint64_t divisor = 0;
    for (guint i = 0; i < counts->len; i++)
        for (uint64_t other = g_array_index(counts, struct sheet_count, i).events; other;) {
            uint64_t remainder = divisor % other;
            divisor = other;
            other = remainder;
        }
    return MAX(divisor, 1);
}

static void add_sums(struct capture *capture, uint32_t index, const struct sheet_event *from,
                     uint32_t image, const uint64_t *offsets)
{
    const struct sheet_column *column = from->column;
    struct capture_event *event = &capture->events[index];
    uint64_t divisor = column->is_in_samples ? 1 : common_divisor(from->counts);
    event->sums = g_array_sized_new(false, false, sizeof(struct capture_sum), from->counts->len);
    for (guint i = 0; i < from->counts->len; i++) {
        const struct sheet_count *count = &g_array_index(from->counts, struct sheet_count, i);
        struct capture_sum sum = {location_of(image, offsets[count->row]),
                                  count->samples ?: count->events / divisor, count->events};
        g_array_append_val(event->sums, sum);
        event->samples += sum.samples;
    }
    event->has_inferred_samples = !column->samples && !column->is_in_samples && from->sum;
    event->has_total = !column->is_in_samples;
    event->total_without_cpu = from->sum;
    event->is_in_samples = column->is_in_samples;
    event->has_assumed_cause = !column->is_known;

    /* A period of 1 would claim that every event was seen. */
    if (event->samples && from->sum > event->samples && from->sum % event->samples == 0)
        capture->run->events[index].period = from->sum / event->samples;
}

/* Returns whether there were any. */
static bool note_repeats(const struct sheet *sheet, const struct sheet_event *event,
                         const uint64_t *offsets, struct run *run)
{
    struct numbering lines;
    numbering_init(&lines, sizeof(uint32_t));
    bool has_repeats = false;
    for (guint i = 0; !has_repeats && i < event->counts->len; i++) {
        uint32_t row = g_array_index(event->counts, struct sheet_count, i).row;
        uint32_t line = g_array_index(sheet->rows, struct sheet_row, row).line;
        uint32_t *earlier = numbering_at(&lines, offsets[row]);
        has_repeats = *earlier;
        if (has_repeats)
            run_notice(run, "Rows with the same address, such as lines %u and %u, were added up.",
                       *earlier, line);
        *earlier = line;
    }
    numbering_clear(&lines);
    return has_repeats;
}

static void add_notices(const struct sheet *sheet, const GPtrArray *chosen, const uint64_t *offsets,
                        struct run *run)
{
    for (guint i = 0; i < chosen->len; i++)
        if (note_repeats(sheet, chosen->pdata[i], offsets, run))
            break;
    for (guint i = 0; i < sheet->notices->len; i++)
        run_notice(run, "A column was left out: %s.", (const char *)sheet->notices->pdata[i]);
    if (sheet->events->len > run->event_count)
        run_notice(run, "Only %u of the table's %u events are listed; -e takes any of them.",
                   run->event_count, sheet->events->len);
}

static bool has_knc_event(const struct sheet *sheet)
{
    bool found = false;
    for (guint i = 0; !found && i < sheet->events->len; i++) {
        struct event *meaning =
            meaning_of_name(g_array_index(sheet->events, struct sheet_event, i).column->event.name);
        found = meaning && meaning->counters;
        event_free(meaning);
    }
    return found;
}

/* The code that a table's addresses are in. */
struct target_code {
    struct image *image;
    uint64_t *offsets;   /* of each row */
    const char *subject; /* for the heading; the run owns it */
};

static struct target_code fit_part(const struct sheet *sheet, GBytes *bytes, const char *part,
                                   const char *path, struct run *run, GError **error)
{
    g_autofree char *subject = g_strconcat(part, path, NULL);
    AUTO(image) *image = image_open_bytes(bytes, path, error);
    uint64_t *offsets = image ? sheet_fit(sheet, image, bytes, subject, run, error) : NULL;
    if (!offsets)
        return (struct target_code){0};
    return (struct target_code){g_steal_pointer(&image), offsets, run_keep(run, subject)};
}

static struct target_code fit_binary(const struct sheet *sheet, const char *path, struct run *run,
                                     GError **error)
{
    g_autoptr(GBytes) bytes = file_map(path, error);
    if (!bytes)
        return (struct target_code){0};
    g_autoptr(GBytes) card = offload_extract(bytes);
    if (!card)
        return fit_part(sheet, bytes, "", path, run, error);

    g_autoptr(GError) host_error = NULL;
    struct target_code code = {0};
    if (!has_knc_event(sheet))
        code = fit_part(sheet, bytes, "the host code of ", path, run, &host_error);
    if (!code.image)
        code = fit_part(sheet, card, "the card image of ", path, run, error);
    if (!code.image && host_error)
        g_prefix_error(error, "%s. Nor does its card image fit: ", host_error->message);
    return code;
}

struct capture *sheet_capture(const struct sheet *sheet, const char *binary, const char *wanted,
                              GError **error)
{
    AUTO(run) *run = run_new();
    struct target_code code = fit_binary(sheet, binary, run, error);
    AUTO(image) *image = code.image;
    g_autofree uint64_t *offsets = code.offsets;
    if (!offsets)
        return NULL;
    g_autoptr(GPtrArray) chosen = choose_events(sheet, wanted, run);
    run->machine = image_isa(image) == ISA_K1OM ? "k1om" : "x86_64";

    AUTO(staging) *staging = staging_new(run, error);
    if (!staging)
        return NULL;
    g_autofree char *path = g_canonicalize_filename(binary, NULL);
    uint32_t number = writer_image(staging->writer, path);
    struct capture *capture = staging_finish(staging, CAPTURE_TABLE, error);
    if (!capture)
        return NULL;
    capture->lacks_times = capture->lacks_cpus = true;
    capture->run->subject = run_keep(capture->run, code.subject);
    capture_claim_image(capture, number)->opened = g_steal_pointer(&image);
    for (guint i = 0; i < chosen->len; i++)
        add_sums(capture, i, chosen->pdata[i], number, offsets);
    add_notices(sheet, chosen, offsets, capture->run);
    return capture;
}
