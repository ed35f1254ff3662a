/* The links and the folders are those of the GDB manual, "Debugging Information in Separate
 * Files", and of DWARF 5, section 7.3.6. */
#include "host/binary/debug_files.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "host/base/file.h"
#include "host/binary/elf_file.h"

#define DEBUG_ROOT "/usr/lib/debug"

enum { ID_BYTES_MAX = 64 };

/* A file's reference to another. */
struct link {
    const char *name; /* NULL if there is no link */
    struct span id;   /* the other file's build id or checksum */
};

static char *to_hex(struct span id)
{
    if (id.size == 0 || id.size > ID_BYTES_MAX)
        return NULL;
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < id.size; i++)
        g_string_append_printf(hex, "%02x", id.data[i]);
    return g_string_free(hex, false);
}

static bool same_id(struct span a, struct span b)
{
    return a.size > 0 && a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static struct span build_id(const struct elf_file *file)
{
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    return (struct span){id, MAX(size, 0)};
}

char *debug_build_id(GBytes *elf)
{
    AUTO(elf_file) *file = elf_file_try(elf);
    return file ? to_hex(build_id(file)) : NULL;
}

static struct span section_bytes(const struct elf_file *file, const char *name)
{
    return elf_file_contents(file, elf_file_section(file, name));
}

static struct link debug_link(const struct elf_file *file)
{
    struct span bytes = section_bytes(file, ".gnu_debuglink");
    struct span crc = span_from(bytes, bytes.size - 4);
    const char *name = span_take_string(&bytes);
    return (struct link){name && *name && !strchr(name, '/') ? name : NULL, crc};
}

/* Both the file that refers to a supplement and the supplement itself have this section. */
static struct link dwarf5_link(const struct elf_file *file)
{
    struct span bytes = span_from(section_bytes(file, ".debug_sup"), 3);
    const char *name = span_take_string(&bytes);
    uint64_t size = span_take_leb128(&bytes);
    return (struct link){name, span_first(bytes, size)};
}

static struct link supplement_link(const struct elf_file *file)
{
    struct span bytes = section_bytes(file, ".gnu_debugaltlink");
    const char *name = span_take_string(&bytes);
    return name ? (struct link){name, bytes} : dwarf5_link(file);
}

/* The file that refers to `part`. */
static struct elf_file *open_referrer(GBytes *const parts[IMAGE_PART_COUNT], enum image_part part)
{
    bool is_debug_file = part == IMAGE_SUPPLEMENT && parts[IMAGE_DEBUG];
    return elf_file_try(parts[is_debug_file ? IMAGE_DEBUG : IMAGE_BINARY]);
}

static void add_by_id(GPtrArray *paths, struct span id)
{
    g_autofree char *hex = to_hex(id);
    if (hex)
        g_ptr_array_add(paths,
                        g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2));
}

static void add_by_name(GPtrArray *paths, const char *name, const char *binary_path)
{
    if (!name || !*name)
        return;
    if (g_path_is_absolute(name)) {
        g_ptr_array_add(paths, g_strdup(name));
        return;
    }
    g_autofree char *folder = g_path_get_dirname(binary_path);
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", name, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_ROOT, folder, name, NULL));
}

char **debug_candidates(GBytes *const parts[IMAGE_PART_COUNT], enum image_part part,
                        const char *binary_path)
{
    GPtrArray *paths = g_ptr_array_new();
    AUTO(elf_file) *file = open_referrer(parts, part);
    if (file && part == IMAGE_DEBUG && !elf_file_has_dwarf(file)) {
        add_by_id(paths, build_id(file));
        add_by_name(paths, debug_link(file).name, binary_path);
    } else if (file && part == IMAGE_SUPPLEMENT) {
        struct link link = supplement_link(file);
        add_by_id(paths, link.id);
        add_by_name(paths, link.name, binary_path);
    }
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, false);
}

static bool is_debug_file_of(const struct elf_file *binary, const struct elf_file *candidate)
{
    GBytes *bytes = lazy_bytes_whole(candidate->content);
    /* A link that repeats the binary's own name leads back to the binary first. */
    if (g_bytes_equal(lazy_bytes_whole(binary->content), bytes))
        return false;
    if (build_id(binary).size > 0 && build_id(candidate).size > 0)
        return same_id(build_id(binary), build_id(candidate));
    struct link link = debug_link(binary);
    return link.name && span_take(&link.id, 4) == libdeflate_crc32(0, g_bytes_get_data(bytes, NULL),
                                                                   g_bytes_get_size(bytes));
}

bool debug_matches(GBytes *const parts[IMAGE_PART_COUNT], enum image_part part, GBytes *candidate)
{
    AUTO(elf_file) *referrer = open_referrer(parts, part);
    AUTO(elf_file) *file = elf_file_try(candidate);
    if (!referrer || !file)
        return false;
    if (part == IMAGE_DEBUG)
        return is_debug_file_of(referrer, file);
    struct span id = supplement_link(referrer).id;
    struct link own = dwarf5_link(file);
    return same_id(id, build_id(file)) || (own.name && !*own.name && same_id(id, own.id));
}

static GBytes *find_part(GBytes *const parts[IMAGE_PART_COUNT], enum image_part part,
                         const char *binary_path)
{
    g_auto(GStrv) paths = debug_candidates(parts, part, binary_path);
    for (char **path = paths; *path; path++) {
        g_autoptr(GBytes) candidate = file_map(*path, NULL);
        if (candidate && debug_matches(parts, part, candidate))
            return g_steal_pointer(&candidate);
    }
    return NULL;
}

struct image *image_open_bytes(GBytes *binary, const char *path, GError **error)
{
    GBytes *parts[IMAGE_PART_COUNT] = {[IMAGE_BINARY] = g_bytes_ref(binary)};
    g_autofree char *real_path = realpath(path, NULL);
    for (enum image_part part = IMAGE_DEBUG; real_path && part < IMAGE_PART_COUNT; part++)
        parts[part] = find_part(parts, part, real_path);
    struct image *image = image_open(parts, error);
    if (!image)
        g_prefix_error(error, "%s: ", path);
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        g_bytes_unref(parts[part]);
    return image;
}

struct image *image_open_path(const char *path, GError **error)
{
    g_autoptr(GBytes) binary = file_map(path, error);
    return binary ? image_open_bytes(binary, path, error) : NULL;
}
