/* Linked into a program, ends it as soon as it has accepted its arguments. */
#include <argp.h>
#include <stdlib.h>

typeof(argp_parse) real_parse __asm__("__real_argp_parse"), parse __asm__("__wrap_argp_parse");

error_t parse(const struct argp *argp, int argc, char **argv, unsigned flags, int *end, void *input)
{
    if (real_parse(argp, argc, argv, flags, end, input) != 0)
        exit(EXIT_FAILURE);
    puts("parsed");
    exit(EXIT_SUCCESS);
}
