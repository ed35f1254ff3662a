/* Records of different CPUs are out of order in the file. The assembler can look up any moment, so
 * a first pass gives it every change to a process, and a second one the samples. */
#include "host/import/perf_capture.h"

#include "host/base/error.h"
#include "host/import/perf_layout.h"
#include "host/import/perf_run.h"
#include "host/import/perf_tasks.h"
#include "host/import/staging.h"

enum {
    MISC_LOST_TO_FILTER = 1 << 15,
    /* Without times, the file's order stands in. The step is longer than any clock's skew. */
    STAND_IN_STEP_NS = 1 << 25,
};

struct converter {
    const struct perf_file *file;
    bool is_mapped;
    struct perf_layout layout;
    struct run *run;
    int event_of[PERF_ATTR_LIMIT];
    struct assembler *assembler;
    struct perf_tasks *tasks;
    GArray *images;
    struct numbering readings; /* the last value of each counter that samples read */

    uint64_t changes; /* seen so far in this pass */
    uint64_t samples, lost_records, lost_samples;
    uint64_t throttles[WIRE_EVENT_LIMIT], sums[WIRE_EVENT_LIMIT];
    bool has_cpus;
    const uint8_t *damage;
};

static void note_image(const struct mapped_file *file, void *context)
{
    struct converter *converter = context;
    struct perf_image image = {file->image, run_keep(converter->run, file->build_id),
                               perf_tasks_inode(converter->tasks, file)};
    g_array_append_val(converter->images, image);
}

static uint64_t time_of(const struct converter *converter, uint64_t recorded)
{
    return converter->layout.has_times ? recorded : converter->changes * STAND_IN_STEP_NS;
}

static bool take_change(struct converter *converter, struct perf_record *record)
{
    uint64_t time;
    return !perf_tasks_wants(record->type) ||
           (perf_layout_take_trailer(&converter->layout, &record->body, &time) &&
            perf_tasks_add(converter->tasks, record, time_of(converter, time)));
}

static bool add_sample(struct converter *converter, const struct perf_sample *sample, int attr,
                       uint64_t weight)
{
    int event = converter->event_of[attr];
    if (event == WIRE_NONE)
        return true;
    weight = weight ?: converter->run->events[event].period;
    if (weight > INT64_MAX - converter->sums[event])
        return false;
    converter->sums[event] += weight;
    converter->samples++;
    converter->has_cpus |= sample->cpu != NO_ID;
    struct raw_sample raw = {sample->address,
                             time_of(converter, sample->time),
                             weight,
                             sample->pid,
                             sample->tid,
                             sample->cpu,
                             event};
    assembler_sample(converter->assembler, &raw);
    return true;
}

/* With `-e {a,b}:S`, each counter's growth since its last reading is a sample of its own. */
static bool add_readings(struct converter *converter, struct perf_sample *sample)
{
    while (cursor_left(&sample->values)) {
        uint64_t id, value;
        if (!perf_layout_take_value(&converter->layout, sample, &id, &value))
            return false;
        int attr = perf_layout_attr(&converter->layout, id);
        if (attr < 0)
            return false;
        /* An inherited counter is read for each thread apart. */
        uint64_t thread = converter->file->attrs[attr].inherit ? (uint32_t)sample->tid : 0;
        uint64_t *last = numbering_at(&converter->readings, id ^ thread << 40);
        uint64_t growth = value >= *last ? value - *last : value;
        *last = value;
        if (growth && !add_sample(converter, sample, attr, growth))
            return false;
    }
    return true;
}

static bool take_sample(struct converter *converter, const struct perf_record *record)
{
    struct perf_sample sample;
    if (!perf_layout_sample(&converter->layout, &record->body, &sample))
        return false;
    /* A guest's addresses mean nothing in the host's process. */
    if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) >= PERF_RECORD_MISC_HYPERVISOR)
        sample.address = 0;
    return cursor_left(&sample.values)
               ? add_readings(converter, &sample)
               : add_sample(converter, &sample, (int)sample.attr, sample.period);
}

static bool take_figure(struct converter *converter, struct perf_record *record)
{
    struct cursor *body = &record->body;
    if (record->type == PERF_RECORD_SAMPLE)
        return take_sample(converter, record);
    if (record->type == PERF_RECORD_LOST) {
        perf_take64(body); /* the event that wrote next, which need not be the one that lost */
        converter->lost_records += perf_take64(body);
    } else if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_TO_FILTER)) {
        converter->lost_samples += perf_take64(body);
    } else if (record->type == PERF_RECORD_THROTTLE) {
        perf_take64(body); /* the time */
        int attr = perf_layout_attr(&converter->layout, perf_take64(body));
        if (attr >= 0 && converter->event_of[attr] != WIRE_NONE)
            converter->throttles[converter->event_of[attr]]++;
    }
    return !body->failed;
}

/* Stops at damage, or where an earlier pass found some. */
static inline bool pass(struct converter *converter,
                        bool (*take)(struct converter *, struct perf_record *), GError **error)
{
    struct perf_records records;
    struct perf_record record;
    perf_records_open(&records, converter->file, converter->is_mapped);
    converter->changes = 0;
    while (converter->changes <= PERF_CHANGE_LIMIT && records.state == RECORDS_GOOD &&
           perf_records_next(&records, &record)) {
        converter->changes += record.type != PERF_RECORD_SAMPLE && perf_tasks_wants(record.type);
        if (records.last == converter->damage || !take(converter, &record))
            records.state = RECORDS_DAMAGED;
        else if (take == take_change)
            perf_records_skip_samples(&records);
    }
    perf_records_close(&records);
    if (records.state == RECORDS_DAMAGED ||
        (records.state == RECORDS_CUT && !converter->file->is_cut))
        converter->damage = records.last;

    if (records.state == RECORDS_INFLATED)
        return error_fail(error, "the perf.data unpacks to more than %d times its size",
                          PERF_INFLATION_LIMIT);
    return converter->changes <= PERF_CHANGE_LIMIT ||
           error_fail(error, "the perf.data has more than %d mappings, forks, exits and names",
                      PERF_CHANGE_LIMIT);
}

static bool check_samples(const struct converter *converter, GError **error)
{
    if (converter->samples)
        return true;
    if (converter->damage)
        return error_fail(error, "the perf.data is damaged at offset %td, before its first sample",
                          converter->damage - converter->file->start);
    return error_fail(error, "the perf.data holds no samples: %s",
                      converter->file->is_cut ? "it is cut off, or perf did not finish it"
                                              : "the run was too short, or the event too rare");
}

static void add_findings(const struct converter *converter, struct capture *capture)
{
    const struct perf_file *file = converter->file;
    /* perf ends the file with each event's own count of the losses that were announced before. */
    capture->lost_records = MAX(converter->lost_records, converter->lost_samples);
    for (unsigned event = 0; event < WIRE_EVENT_LIMIT; event++)
        capture->events[event].throttles = converter->throttles[event];
    capture->has_end = !file->is_cut;
    if (converter->damage) {
        capture->damage.first = converter->damage - file->start;
        capture->damage.bytes = MAX(file->records.end - converter->damage, 1);
    }
    capture->lacks_cpus = !converter->has_cpus;
    capture->lacks_times = !converter->layout.has_times;
    if (capture->lacks_times)
        capture->duration_ns = 0;
    for (guint i = 0; i < converter->images->len; i++) {
        struct perf_image *image = &g_array_index(converter->images, struct perf_image, i);
        image->build_id = run_keep(capture->run, image->build_id);
    }
}

static struct capture *convert(struct converter *converter, GError **error)
{
    AUTO(staging) *staging = staging_new(converter->run, error);
    if (!staging)
        return NULL;
    AUTO(assembler) *assembler = assembler_new(staging->writer, note_image, converter);
    AUTO(perf_tasks) *tasks = perf_tasks_new(converter->file, assembler);
    converter->assembler = assembler;
    converter->tasks = tasks;
    if (!pass(converter, take_change, error) || !pass(converter, take_figure, error) ||
        !check_samples(converter, error))
        return NULL;
    assembler_name_threads(assembler);
    struct capture *capture = staging_finish(staging, CAPTURE_PERF, error);
    if (capture)
        add_findings(converter, capture);
    return capture;
}

struct capture *perf_capture_parse(const void *bytes, size_t size, bool is_mapped, GArray *images,
                                   GError **error)
{
    AUTO(perf_file) *file = perf_file_parse(bytes, size, error);
    struct converter converter = {.file = file, .is_mapped = is_mapped, .images = images};
    AUTO(run) *run = file ? perf_run_describe(file, converter.event_of, error) : NULL;
    if (!run || !perf_layout_init(&converter.layout, file, error))
        return NULL;
    converter.run = run;
    numbering_init(&converter.readings, sizeof(uint64_t));
    struct capture *capture = convert(&converter, error);
    numbering_clear(&converter.readings);
    return capture;
}
