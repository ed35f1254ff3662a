/* Faults 200 times and writes a byte, a hundred times a second, until it is killed. */
#include <unistd.h>

#include "tests/programs/touch.h"

int main(void)
{
    do {
        touch_pages(200);
        usleep(10000);
    } while (write(STDOUT_FILENO, "\n", 1) == 1);
    return 1;
}
