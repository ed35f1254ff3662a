#include "kernels/kernel.h"
#include "kernels/run.h"

#include <err.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    const struct kernel *kernel = options.kernel;
    struct outcome outcome;
    struct failure failure;

    if (!run_kernel(&options, &outcome, &failure))
        errx(EXIT_FAILURE, "%s: %s", kernel->name, failure.message);
    printf("%s %s: %d thread%s, %zu pass%s, %.3f s, %.1f M %s/s, checksum %.15g\n", kernel->name,
           options.offload ? "target" : form_names[options.form], outcome.threads,
           outcome.threads == 1 ? "" : "s", outcome.passes, outcome.passes == 1 ? "" : "es",
           outcome.seconds, outcome.operations / outcome.seconds / 1e6, kernel->unit,
           outcome.checksum);
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "cannot write the result");
    return EXIT_SUCCESS;
}
