/* Finds the files that tests/binaries/binaries.mk builds, and things in them. */
#pragma once

#include "tests/unit/assertions.h"

#include <stdlib.h>

#include "host/binary/debug_files.h"
#include "host/binary/gathers.h"

static inline char *fixture_path(const char *name)
{
    const char *build = g_getenv("MICPROF_BUILD");
    assert_non_null(build);
    return g_build_filename(build, "tests", "binaries", name, NULL);
}

static inline GBytes *fixture_bytes(const char *name)
{
    g_autofree char *path = fixture_path(name);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    assert_non_null(file);
    return g_mapped_file_get_bytes(file);
}

static inline struct image *fixture_open(const char *name)
{
    g_autofree char *path = fixture_path(name);
    g_autoptr(GError) error = NULL;
    struct image *image = image_open_path(path, &error);
    if (!image)
        fail_msg("%s", error->message);
    return image;
}

/* With no debug files. */
static inline struct image *open_alone(GBytes *binary, GError **error)
{
    return image_open((GBytes *[IMAGE_PART_COUNT]){binary}, error);
}

/* Every function in address order. The caller frees the array. */
static inline GPtrArray *all_functions(struct image *image)
{
    GPtrArray *functions = g_ptr_array_new();
    uint64_t address;
    for (uint64_t offset = 0; offset < 2 * (uint64_t)IMAGE_FUNCTION_BYTES_MAX; offset++) {
        if (!image_address_of_offset(image, offset, &address)) {
            offset |= 0xfff;
            continue;
        }
        const struct function *function = image_function_at(image, address);
        if (function) {
            g_ptr_array_add(functions, (void *)function);
            offset += function->end - address - 1;
        }
    }
    return functions;
}

/* The first function whose name fits a glob pattern. */
static inline const struct function *function_named(struct image *image, const char *pattern)
{
    g_autoptr(GPtrArray) functions = all_functions(image);
    for (guint i = 0; i < functions->len; i++) {
        const char *name = image_function_name(image, functions->pdata[i]);
        if (name && g_pattern_match_simple(pattern, name))
            return functions->pdata[i];
    }
    fail_msg("no function is named %s", pattern);
    abort();
}

static inline const struct code *code_named(struct image *image, const char *pattern)
{
    return code_of(image, function_named(image, pattern));
}

static inline struct source_place place_of_first(struct image *image, const char *function,
                                                 enum site_kind kind)
{
    const struct code *code = code_named(image, function);
    for (uint32_t i = 0; i < code->count; i++)
        if (code->insns[i].kind == kind)
            return image_place_at(image, code->insns[i].address);
    fail_msg("%s has no %s", function, site_kind_name(kind));
    abort();
}

/* Checks that the place's line, in the file that it names, holds the mark. */
static inline void assert_place(struct source_place place, const char *mark)
{
    g_autofree char *text = NULL;
    assert_non_null(place.file);
    assert_true(g_file_get_contents(place.file, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_in_range(place.line, 1, g_strv_length(lines));
    if (!strstr(lines[place.line - 1], mark))
        fail_msg("%s:%u is not %s", place.file, place.line, mark);
}
