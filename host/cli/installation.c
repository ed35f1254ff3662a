#include "host/cli/installation.h"

#include <fcntl.h>
#include <glib.h>
#include <locale.h>
#include <unistd.h>

char *installation_file(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program ?: ".", "../../lib/micprof", name, NULL);
    return g_canonicalize_filename(path, NULL);
}

void installation_use_utf8(void)
{
    if (setlocale(LC_CTYPE, "C.UTF-8"))
        return;
    g_autofree char *folder = installation_file("bundle");
    int fd = open(folder, O_PATH | O_CLOEXEC); /* a colon in its name would split the path */
    g_autofree char *variable = g_strdup_printf("LOCPATH=/proc/self/fd/%d", fd);
    char **own = environ, *only[] = {variable, NULL}; /* no child may inherit it */
    environ = only;
    setlocale(LC_CTYPE, "C.UTF-8");
    environ = own;
    if (fd >= 0)
        close(fd);
}
