#include "host/import/import.h"

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/capture/frames.h"
#include "host/import/file_time.h"
#include "host/import/perf_file.h"
#include "host/import/perf_images.h"
#include "host/import/sheet_capture.h"

bool import_is_recording(const void *bytes, size_t size)
{
    return frames_is_capture(bytes, size) || perf_file_is_one(bytes, size);
}

/* Neither form says when it was recorded; the file's own time is no earlier. */
static void note_origin(struct capture *capture, const char *path)
{
    struct stat status;
    capture->run->started_us = stat(path, &status) == 0 ? import_time_us(&status) : 0;
    capture->imported_from = run_keep(capture->run, path);
}

static struct capture *open_perf(GBytes *file, const char *path, const char *binary, GError **error)
{
    g_autoptr(GArray) images = g_array_new(false, false, sizeof(struct perf_image));
    AUTO(capture) *capture = perf_capture_parse(g_bytes_get_data(file, NULL),
                                                g_bytes_get_size(file), true, images, error);
    if (!capture)
        return NULL;
    note_origin(capture, path);
    return perf_images_open(capture, images, binary, error) ? g_steal_pointer(&capture) : NULL;
}

static struct capture *open_sheet(GBytes *file, const char *path, const char *binary,
                                  const char *event, GError **error)
{
    AUTO(sheet) *sheet = sheet_parse(g_bytes_get_data(file, NULL), g_bytes_get_size(file), error);
    struct capture *capture = sheet ? sheet_capture(sheet, binary, event, error) : NULL;
    if (capture)
        note_origin(capture, path);
    return capture;
}

static void explain_other(const void *bytes, size_t size, GError **error)
{
    AUTO(sheet_text) *text = sheet_text_open(bytes, size, NULL);
    if (text)
        error_usage(error, "a table of addresses; add --binary FILE, the program that they are in");
    else if (file_begins_elf(bytes, size))
        error_fail(error, "a program or library, not a recording of one");
    else
        error_fail(error, "not a micprof capture, a perf.data or a table with an Address column");
}

static bool check_not_perf_folder(const char *path, GError **error)
{
    g_autofree char *inside = g_build_filename(path, "data", NULL);
    g_autoptr(GBytes) file = file_map(inside, NULL);
    return !file || !perf_file_is_one(g_bytes_get_data(file, NULL), g_bytes_get_size(file)) ||
           error_fail(error,
                      "%s: a perf.data directory, which micprof does not read; record without "
                      "--threads and --kcore",
                      path);
}

struct capture *import_open(const char *path, const char *binary, const char *event, GError **error)
{
    bool was_growing = file_is_growing(path); /* asked first, since it may end at any moment */
    g_autoptr(GBytes) file = check_not_perf_folder(path, error) ? file_map(path, error) : NULL;
    if (!file)
        return NULL;
    size_t size;
    const void *bytes = g_bytes_get_data(file, &size);
    struct capture *capture = NULL;
    if (perf_file_is_one(bytes, size))
        capture = open_perf(file, path, binary, error);
    else if (frames_is_capture(bytes, size) && binary)
        error_usage(error, "a capture holds its own binaries; leave out --binary");
    else if (was_growing && !size)
        error_fail(error, "its recording has only just begun");
    else if (frames_begin_a_capture(bytes, size))
        capture = capture_parse_mapped(file, error);
    else if (binary)
        capture = open_sheet(file, path, binary, event, error);
    else
        explain_other(bytes, size, error);
    if (!capture)
        g_prefix_error(error, "%s: ", path);
    else
        capture->is_growing = was_growing && !capture->has_end && capture->kind == CAPTURE_OWN;
    return capture;
}
