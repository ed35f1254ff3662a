#include "host/import/perf_images.h"

#include <sys/stat.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/binary/debug_files.h"
#include "host/binary/offload.h"
#include "host/import/file_time.h"

/* perf keeps at most 20 bytes of an id, and older versions pad a shorter one with zeros. */
static bool has_build_id(GBytes *bytes, const char *wanted)
{
    g_autofree char *id = bytes ? debug_build_id(bytes) : NULL;
    if (!id)
        return false;
    size_t length = MIN(strlen(id), 2 * WIRE_BUILD_ID_LIMIT);
    return strncmp(id, wanted, length) == 0 && wanted[length + strspn(wanted + length, "0")] == 0;
}

static char *find_by_id(const char *path, const char *id, GError **error)
{
    g_autofree char *home_cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
    g_autofree char *entry = g_strdup_printf(
        "%s/.build-id/%.2s/%s", g_getenv("PERF_BUILDID_DIR") ?: home_cache, id, id + 2);
    g_autofree char *in_entry = g_build_filename(entry, "elf", NULL);
    const char *const candidates[] = {path, in_entry, entry};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autoptr(GBytes) bytes = file_map(candidates[i], NULL);
        if (has_build_id(bytes, id))
            return g_strdup(candidates[i]);
    }
    error_fail(error,
               "%s, and perf's cache lacks build id %s; give the file that ran with --binary",
               g_file_test(path, G_FILE_TEST_EXISTS) ? "the file there has another build id"
                                                     : "there is no such file",
               id);
    return NULL;
}

/* k1om files have no build id, and `perf record -z` notes none. */
static char *find_without_id(const struct run *run, const char *path, uint64_t inode, bool *is_sure,
                             GError **error)
{
    struct stat status;
    const char *problem = NULL;
    if (stat(path, &status) < 0)
        problem = "there is no such file";
    else if (import_time_us(&status) > run->started_us)
        problem = "it is newer than the perf.data, which has no build id for it";
    if (problem) {
        error_fail(error, "%s; give the file that ran with --binary", problem);
        return NULL;
    }
    *is_sure = status.st_ino == inode;
    return g_strdup(path);
}

static bool is_from_card(const struct run *run)
{
    return strcmp(run->machine, "k1om") == 0;
}

/* What --binary names. */
struct given {
    const char *path;
    GBytes *file;
    GBytes *card; /* the image inside it, for a card's recording; else NULL */
};

static bool stands_for(const struct given *given, const char *path, const struct perf_image *wanted)
{
    if (*wanted->build_id)
        return has_build_id(given->card ?: given->file, wanted->build_id);
    return strcmp(text_base_name(given->path), text_base_name(path)) == 0 ||
           (given->card && offload_is_named(given->file, text_base_name(path)));
}

/* Returns whether it is known to be the file that ran, or was not opened at all. */
static bool open_recorded(struct run *run, struct capture_image *image,
                          const struct perf_image *wanted)
{
    g_autoptr(GError) error = NULL;
    bool is_sure = true;
    g_autofree char *path =
        *wanted->build_id ? find_by_id(image->path, wanted->build_id, &error)
                          : find_without_id(run, image->path, wanted->inode, &is_sure, &error);
    image->opened = path ? image_open_path(path, &error) : NULL;
    if (image->opened && is_from_card(run) && image_isa(image->opened) != ISA_K1OM) {
        g_clear_pointer(&image->opened, image_free);
        error_fail(&error, "the file there is not the card's; give that one with --binary");
    }
    if (error)
        image->problem = run_keep(run, error->message);
    return is_sure || error;
}

bool perf_images_open(struct capture *capture, const GArray *images, const char *binary,
                      GError **error)
{
    g_autoptr(GBytes) file = binary ? file_map(binary, error) : NULL;
    g_autoptr(GBytes) card = file && is_from_card(capture->run) ? offload_extract(file) : NULL;
    AUTO(image) *opened = file ? image_open_bytes(card ?: file, binary, error) : NULL;
    if (binary && !opened)
        return false;
    const struct given given = {binary, file, card};
    bool is_used = false;
    for (guint i = 0; i < images->len; i++) {
        const struct perf_image *wanted = &g_array_index(images, struct perf_image, i);
        struct capture_image *image = capture_claim_image(capture, wanted->number);
        if (binary && stands_for(&given, image->path, wanted)) {
            is_used = true;
            image->opened =
                g_steal_pointer(&opened) ?: image_open_bytes(card ?: file, binary, error);
            if (!image->opened)
                return false;
            if (card)
                run_notice(capture->run, "The card image of %s was used for %s.", binary,
                           image->path);
        } else if (!open_recorded(capture->run, image, wanted)) {
            run_notice(capture->run,
                       "The perf.data has no build id for %s, so the file there is only assumed "
                       "to be the one that ran.",
                       image->path);
        }
    }
    return !binary || is_used ||
           error_fail(error,
                      "%s is none of the sampled files: it needs the build id of one or, where "
                      "perf noted none, its name",
                      binary);
}
