#include "host/cli/installation.h"

#include <glib.h>

char *installation_file(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program ?: ".", "../../lib/micprof", name, NULL);
    return g_canonicalize_filename(path, NULL);
}
