#include "host/import/perf_file.h"

#include "host/base/error.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define OLD_MAGIC "PERFFILE"

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16 };

struct extent {
    uint64_t offset, size;
};

struct header {
    char magic[MAGIC_SIZE];
    uint64_t size, attr_size;
    struct extent attrs, records, event_types;
    uint64_t features[4];
};

static bool begins_with(const void *bytes, size_t size, const char *magic)
{
    return size >= MAGIC_SIZE && memcmp(bytes, magic, MAGIC_SIZE) == 0;
}

bool perf_file_is_one(const void *bytes, size_t size)
{
    return begins_with(bytes, size, MAGIC) || begins_with(bytes, size, SWAPPED_MAGIC) ||
           begins_with(bytes, size, OLD_MAGIC);
}

char *perf_text(struct cursor cursor)
{
    size_t size = MIN(cursor_left(&cursor), PERF_STRING_LIMIT);
    return size ? g_strndup((const char *)cursor.at, size) : g_strdup("");
}

const char *perf_take_string(const struct perf_file *file, struct cursor *cursor)
{
    uint32_t size = perf_take32(cursor);
    g_autofree char *text = perf_text(perf_take_part(cursor, size));
    return g_string_chunk_insert(file->strings, text);
}

const char *perf_file_string(const struct perf_file *file, enum perf_feature feature)
{
    struct cursor section = file->features[feature];
    return perf_take_string(file, &section);
}

static struct cursor extent_in(struct cursor whole, struct extent extent)
{
    perf_take_part(&whole, extent.offset);
    return perf_take_part(&whole, extent.size);
}

static struct cursor take_extent(struct cursor whole, struct cursor *cursor)
{
    struct extent extent;
    cursor_copy(cursor, &extent, sizeof extent);
    return extent_in(whole, extent);
}

static bool has_feature(const struct header *header, enum perf_feature feature)
{
    return header->features[0] >> feature & 1;
}

static bool read_header(struct cursor whole, struct header *header, GError **error)
{
    if (begins_with(whole.at, cursor_left(&whole), SWAPPED_MAGIC))
        return error_fail(error, "a perf.data from a big-endian machine; only x86-64 and k1om "
                                 "are supported");
    if (begins_with(whole.at, cursor_left(&whole), OLD_MAGIC))
        return error_fail(error, "a perf.data of the first format (" OLD_MAGIC "), which does not "
                                 "describe its machine; record with a newer perf");
    struct cursor size = extent_in(whole, (struct extent){MAGIC_SIZE, sizeof header->size});
    if (perf_take64(&size) == PIPE_HEADER_SIZE)
        return error_fail(error, "perf wrote this to a pipe, in a form that micprof does not read; "
                                 "record with `perf record -o FILE`");
    if (!cursor_copy(&whole, header, sizeof *header))
        return error_fail(error, "the perf.data is cut off inside its header");
    if (has_feature(header, FEATURE_DIR_FORMAT))
        return error_fail(error, "part of a perf.data directory, which micprof does not read; "
                                 "record without --threads");
    return true;
}

static bool read_attrs(struct perf_file *file, struct cursor whole, const struct header *header,
                       GError **error)
{
    struct cursor attrs = extent_in(whole, header->attrs);
    if (attrs.failed || header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct extent) ||
        header->attrs.size < header->attr_size || header->attrs.size % header->attr_size)
        return error_fail(error, "the perf.data's list of events is damaged or cut off");
    if (header->attrs.size / header->attr_size > PERF_ATTR_LIMIT)
        return error_fail(error, "the perf.data has more than %d events", PERF_ATTR_LIMIT);

    for (size_t id_count = 0; cursor_left(&attrs); file->attr_count++) {
        struct cursor attr = perf_take_part(&attrs, header->attr_size - sizeof(struct extent));
        cursor_copy(&attr, &file->attrs[file->attr_count],
                    MIN(cursor_left(&attr), sizeof *file->attrs));
        struct cursor ids = take_extent(whole, &attrs);
        if (ids.failed)
            return error_fail(error, "the perf.data's list of event ids is damaged or cut off");
        if ((id_count += cursor_left(&ids) / sizeof(uint64_t)) > PERF_ID_LIMIT)
            return error_fail(error, "the perf.data has more than %d event ids", PERF_ID_LIMIT);
        while (cursor_left(&ids) >= sizeof(uint64_t))
            *(uint32_t *)numbering_at(&file->ids, perf_take64(&ids)) = file->attr_count;
    }
    return true;
}

/* perf writes the size of the records, and the sections after them, only when it ends well. */
static void find_sections(struct perf_file *file, struct cursor whole, const struct header *header)
{
    struct cursor rest = whole;
    perf_take_part(&rest, header->records.offset);
    file->is_cut = !header->records.size || header->records.size > cursor_left(&rest);
    file->records = perf_take_part(&rest, file->is_cut ? cursor_left(&rest) : header->records.size);
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        file->features[feature] = cursor_over(whole.at, 0);
        if (!has_feature(header, feature))
            continue;
        file->features[feature] = take_extent(whole, &rest);
        file->is_cut |= rest.failed || file->features[feature].failed;
    }
}

static bool check_contents(const struct perf_file *file, const struct header *header,
                           GError **error)
{
    const char *arch = perf_file_string(file, FEATURE_ARCH);
    if (*arch && strcmp(arch, "x86_64") != 0 && strcmp(arch, "k1om") != 0)
        return error_fail(error, "a perf.data from %.40s; only x86-64 and k1om are supported",
                          arch);
    if (has_feature(header, FEATURE_AUXTRACE))
        return error_fail(error, "the perf.data holds a hardware trace, such as Intel PT; turn it "
                                 "into samples with `perf inject --itrace --strip`");
    if (has_feature(header, FEATURE_STAT))
        return error_fail(error, "the perf.data holds the totals of `perf stat record`, and no "
                                 "samples");
    return true;
}

struct perf_file *perf_file_parse(const void *bytes, size_t size, GError **error)
{
    AUTO(perf_file) *file = g_new0(struct perf_file, 1);
    file->start = bytes;
    file->strings = g_string_chunk_new(1024);
    numbering_init(&file->ids, sizeof(uint32_t));
    struct cursor whole = cursor_over(bytes, size);
    struct header header;
    if (!read_header(whole, &header, error) || !read_attrs(file, whole, &header, error))
        return NULL;
    find_sections(file, whole, &header);
    return check_contents(file, &header, error) ? g_steal_pointer(&file) : NULL;
}

void perf_file_free(struct perf_file *file)
{
    if (!file)
        return;
    numbering_clear(&file->ids);
    g_string_chunk_free(file->strings);
    g_free(file);
}
