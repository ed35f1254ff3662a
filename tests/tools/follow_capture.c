/* follow_capture FILE STEPS: takes as many glances at a capture as if it grew in equal steps. The
 * last one's sites and cores go to standard output as JSON, and each one's CPU time, in ms, to
 * standard error. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "host/render/render.h"
#include "host/views/glance.h"

int main(int argc, char **argv)
{
    struct stat status;
    int fd = argc == 3 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 || fstat(fd, &status) < 0)
        return EXIT_FAILURE;
    size_t steps = strtoul(argv[2], NULL, 10);
    AUTO(watch) *watch = watch_new(fd);
    AUTO(glance) *glance = NULL;
    for (size_t step = 1; step <= steps; step++) {
        glance_free(glance);
        clock_t start = clock();
        glance = watch_glance(watch, status.st_size * step / steps);
        fprintf(stderr, "%.2f\n", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    if (!glance)
        return EXIT_FAILURE;
    render_json(glance->sites, stdout);
    render_json(glance->cores->table, stdout);
    return EXIT_SUCCESS;
}
