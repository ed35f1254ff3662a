/* relay PAGES [PROGRAM ARGUMENT...]: faults, then becomes the next program. Copies of it are linked
 * at one address, so only the order of events tells their samples apart. */
#include <unistd.h>

#include "tests/programs/touch.h"

int main(int argc, char **argv)
{
    touch_pages(atol(argv[1]));
    return argc > 2 ? execv(argv[2], argv + 2) : 0;
}
