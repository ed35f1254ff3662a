/* Stands in the relocatable archive's bin/ for each program, and runs it on the archive's own
 * loader and libraries. A shell script or LD_LIBRARY_PATH would change what ssh and the profiled
 * command inherit. */
#include "kernels/card/program.h"
#include "mic_agent/runtime.h"

const char program_name[] = "micprof";

/* Cuts the path before its last part, and returns that. */
static const char *cut_name(char *path)
{
    char *slash = path + strlen(path);
    while (slash > path && *slash != '/')
        slash--;
    *slash = '\0';
    return slash + 1;
}

static void locate(struct path *path, const char *root, const char *folder, const char *name)
{
    path_add(path, root);
    path_add(path, folder);
    path_add(path, name);
}

int main(int argc, char **argv, char **environment)
{
    static char root[SYS_PATH_LIMIT + 1];
    if (SYS(readlink, "/proc/self/exe", root, SYS_PATH_LIMIT) < 0)
        program_fail(EXIT_FAILED, "cannot read /proc/self/exe: is /proc mounted?", NULL, NULL);
    const char *name = cut_name(root);
    cut_name(root);

    /* libexec/NAME is a link to the loader. It gives the process its name, and lies as deep as
     * bin/, so micprof finds lib/micprof from it. */
    static struct path loader, program;
    locate(&loader, root, "/libexec/", name);
    locate(&program, root, "/lib/micprof/bundle/", name);

    /* The loader would split a folder's own name at each colon. */
    const char *first[] = {loader.text, "--library-path", "$ORIGIN", program.text};
    char *words = program_allocate(sizeof first + argc * sizeof *argv);
    memcpy(words, first, sizeof first);
    memcpy(words + sizeof first, argv + 1, argc * sizeof *argv);
    long error = SYS(execve, loader.text, words, environment);
    program_fail(EXIT_FAILED,
                 "cannot run @ (errno #). Keep the archive's folders together, and link to the "
                 "programs in its bin/ instead of copying them",
                 loader.text, NUMBERS(-error));
}
