#include "host/binary/source_file.h"

#include <glib.h>

/* Tool chains are installed anywhere, so these match the end of a folder's path. */
static const char system_folders[] =
    "/usr/(local/)?include/"
    "|/include/c\\+\\+/"
    "|/lib(64)?/gcc(-cross)?/[^/]+/[^/]+/include(-fixed)?/"
    "|/clang/[0-9.]+/include/"
    "|/(composer_?xe[^/]*|compilers_and_libraries[^/]*/linux|compiler/[0-9.]+/(linux|opt))"
    "/compiler/include/"
    "|/include/(icc/)?(?=([a-z]mmintrin|micvec|[dfi]vec)\\.h$)";

char *source_file_path(const char *directory, const char *name)
{
    /* libdw has already put the unit's own directory in front of some relative names. */
    bool is_complete = !directory || g_path_is_absolute(name) ||
                       (g_str_has_prefix(name, directory) && name[strlen(directory)] == '/');
    g_autofree char *path = is_complete ? g_strdup(name) : g_build_filename(directory, name, NULL);
    return g_path_is_absolute(path) ? g_canonicalize_filename(path, "/") : g_steal_pointer(&path);
}

bool source_file_is_system(const char *path, const char *includer)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new(system_folders, G_REGEX_RAW, 0, NULL));

    /* A project that lives in such a folder owns what is there. */
    g_autoptr(GMatchInfo) match = NULL;
    int folder_end = 0;
    return g_regex_match(pattern, path, 0, &match) &&
           g_match_info_fetch_pos(match, 0, NULL, &folder_end) &&
           strncmp(path, includer, folder_end) != 0;
}
