#include "host/import/perf_layout.h"

#include "host/base/error.h"
#include "host/capture/block.h"

enum {
    WORD = sizeof(uint64_t),
    BEFORE_ID = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    AFTER_TIME = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
    TRAILER = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | AFTER_TIME,
    FORMAT_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
};

/* Each of these fields is one word. */
static size_t size_of(uint64_t fields)
{
    size_t size = 0;
    for (; fields; fields &= fields - 1)
        size += WORD;
    return size;
}

static bool find_id(uint64_t type, size_t *offset, size_t *from_end)
{
    bool is_fixed = type & PERF_SAMPLE_IDENTIFIER;
    *offset = is_fixed ? 0 : size_of(type & BEFORE_ID);
    *from_end = is_fixed ? WORD : size_of(type & AFTER_TIME);
    return is_fixed || type & PERF_SAMPLE_ID;
}

bool perf_layout_init(struct perf_layout *layout, const struct perf_file *file, GError **error)
{
    *layout = (struct perf_layout){.file = file, .has_times = true};
    find_id(file->attrs[0].sample_type, &layout->id_offset, &layout->id_from_end);
    for (uint32_t i = 0; i < file->attr_count; i++) {
        const struct perf_event_attr *attr = &file->attrs[i];
        size_t offset, from_end;
        bool has_id = find_id(attr->sample_type, &offset, &from_end);
        bool is_like_first = has_id && offset == layout->id_offset &&
                             from_end == layout->id_from_end &&
                             attr->sample_id_all == file->attrs[0].sample_id_all;
        if ((file->attr_count > 1 && !is_like_first) ||
            (attr->sample_type & PERF_SAMPLE_READ && !(attr->read_format & PERF_FORMAT_ID)))
            return error_fail(error, "the perf.data's records do not say which event they are of");
        layout->has_times &= attr->sample_type & PERF_SAMPLE_TIME && attr->sample_id_all;
    }
    return true;
}

int perf_layout_attr(const struct perf_layout *layout, uint64_t id)
{
    /* Records that perf makes up itself have id 0. */
    if (layout->file->attr_count == 1 || !id)
        return 0;
    uint32_t number = numbering_find(&layout->file->ids, id);
    return number == NUMBERING_NONE ? -1
                                    : (int)*(uint32_t *)numbering_value(&layout->file->ids, number);
}

static inline int attr_at(const struct perf_layout *layout, struct cursor body, size_t offset)
{
    if (layout->file->attr_count == 1)
        return 0;
    perf_take_part(&body, offset);
    uint64_t id = perf_take64(&body);
    return body.failed ? -1 : perf_layout_attr(layout, id);
}

static inline uint64_t take_if(struct cursor *body, bool is_there, uint64_t otherwise)
{
    return is_there ? perf_take64(body) : otherwise;
}

static inline struct cursor take_values(struct cursor *body, uint64_t format)
{
    size_t each = 2 * WORD + size_of(format & PERF_FORMAT_LOST);
    if (!(format & PERF_FORMAT_GROUP))
        return perf_take_part(body, each + size_of(format & FORMAT_TIMES));
    uint64_t count = perf_take64(body);
    perf_take_part(body, size_of(format & FORMAT_TIMES));
    return perf_take_part(body, MIN(count, UINT16_MAX) * each);
}

bool perf_layout_sample(const struct perf_layout *layout, const struct cursor *record,
                        struct perf_sample *sample)
{
    struct cursor body = {record->at, record->end};
    int index = attr_at(layout, body, layout->id_offset);
    if (index < 0)
        return false;
    const struct perf_event_attr *attr = &layout->file->attrs[index];
    uint64_t type = attr->sample_type;
    sample->attr = index;
    take_if(&body, type & PERF_SAMPLE_IDENTIFIER, 0);
    sample->address = take_if(&body, type & PERF_SAMPLE_IP, 0);
    uint64_t task = take_if(&body, type & PERF_SAMPLE_TID, 0);
    sample->pid = (int32_t)task;
    sample->tid = (int32_t)(task >> 32);
    sample->time = take_if(&body, type & PERF_SAMPLE_TIME, 0);
    take_if(&body, type & PERF_SAMPLE_ADDR, 0);
    take_if(&body, type & PERF_SAMPLE_ID, 0);
    take_if(&body, type & PERF_SAMPLE_STREAM_ID, 0);
    sample->cpu = (int32_t)take_if(&body, type & PERF_SAMPLE_CPU, (uint32_t)NO_ID);
    sample->period = take_if(&body, type & PERF_SAMPLE_PERIOD, 0);
    sample->values =
        type & PERF_SAMPLE_READ ? take_values(&body, attr->read_format) : cursor_over(body.at, 0);
    return !body.failed;
}

bool perf_layout_take_value(const struct perf_layout *layout, struct perf_sample *sample,
                            uint64_t *id, uint64_t *value)
{
    uint64_t format = layout->file->attrs[sample->attr].read_format;
    *value = perf_take64(&sample->values);
    if (!(format & PERF_FORMAT_GROUP))
        perf_take_part(&sample->values, size_of(format & FORMAT_TIMES));
    *id = perf_take64(&sample->values);
    take_if(&sample->values, format & PERF_FORMAT_LOST, 0);
    return !sample->values.failed;
}

bool perf_layout_take_trailer(const struct perf_layout *layout, struct cursor *body, uint64_t *time)
{
    *time = 0;
    if (!layout->file->attrs[0].sample_id_all)
        return true;
    int index = attr_at(layout, *body, cursor_left(body) - layout->id_from_end);
    if (index < 0)
        return false;
    uint64_t type = layout->file->attrs[index].sample_type;
    struct cursor trailer = *body;
    *body = perf_take_part(&trailer, cursor_left(body) - size_of(type & TRAILER));
    take_if(&trailer, type & PERF_SAMPLE_TID, 0);
    *time = take_if(&trailer, type & PERF_SAMPLE_TIME, 0);
    return !trailer.failed;
}
