/* app PAGES [FILE]: faults in a library, and then writes a file. */
#include <stdio.h>
#include <stdlib.h>

void plugin_run(long pages);

int main(int argc, char **argv)
{
    plugin_run(atol(argv[1]));
    FILE *file = argc > 2 ? fopen(argv[2], "a") : stdout;
    return !file || fputs("result\n", file) < 0;
}
