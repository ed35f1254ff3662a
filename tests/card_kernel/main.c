/* The real agent on the card that the file $CARD_SCENARIO describes. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/card_kernel/descriptors.h"
#include "tests/card_kernel/truth.h"

int agent_main(int argc, char **argv, char **environment);

int main(int argc, char **argv)
{
    const char *path = g_getenv("CARD_SCENARIO");
    g_autofree char *scenario = NULL;
    if (!path || !g_file_get_contents(path, &scenario, NULL, NULL))
        card_fail("CARD_SCENARIO must name a scenario that can be read");
    card_boot(scenario);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        descriptors_inherit(fd);
    for (int i = 1; i < argc; i++)
        descriptors_inherit((int)strtol(argv[i], NULL, 10));

    int status = agent_main(argc, argv, environ);
    truth_write();
    return status;
}
