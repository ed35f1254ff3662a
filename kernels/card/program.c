#include "kernels/card/program.h"

#include <linux/mman.h>

#include "mic_agent/runtime.h"

enum { STANDARD_OUTPUT = 1, STANDARD_ERROR = 2, MOST_DIGITS = 18 };

static void say_after(struct path *line, int fd, const char *pattern, const char *text,
                      const uint64_t *numbers)
{
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            path_add_number(line, *numbers++, 10);
        else if (*pattern == '@')
            path_add(line, text);
        else
            path_add_bytes(line, pattern, 1);
    }
    path_add(line, "\n");
    SYS(write, fd, line->text, line->length);
}

void program_say(int fd, const char *pattern, const char *text, const uint64_t *numbers)
{
    say_after(&(struct path){0}, fd, pattern, text, numbers);
}

void program_fail(int status, const char *pattern, const char *text, const uint64_t *numbers)
{
    struct path line = {0};
    path_add(&line, program_name);
    path_add(&line, ": ");
    say_after(&line, STANDARD_ERROR, pattern, text, numbers);
    sys_exit(status);
}

void *program_allocate(size_t size)
{
    long address = SYS(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (address < 0)
        program_fail(EXIT_FAILED, "there is no memory for # KiB more", NULL, NUMBERS(size >> 10));
    return (void *)address;
}

static int shift_of(char suffix)
{
    static const char suffixes[] = "kKmMgG";
    for (int i = 0; suffixes[i]; i++)
        if (suffix == suffixes[i])
            return 10 * (i / 2 + 1);
    return 0;
}

static void store(const struct number_option *option, const char *text)
{
    const char *end = text;
    uint64_t number = text_number(&end, 10);
    int shift = shift_of(*end);
    if (end == text || end - text > MOST_DIGITS || end[shift != 0] ||
        number > option->most >> shift || number << shift < option->least)
        program_fail(EXIT_USAGE, "@ takes a whole number from # to #, which may end in K, M or G",
                     option->name, NUMBERS(option->least, option->most));
    *option->value = number << shift;
}

/* Returns how many words it took. */
static int parse_option(char **words, const struct number_option *options)
{
    for (const struct number_option *option = options; option->name; option++) {
        const char *rest = text_after(words[0], option->name);
        if (rest && *rest == '=') {
            store(option, rest + 1);
            return 1;
        }
        if (rest && !*rest) {
            store(option, words[1] ?: "");
            return 2;
        }
    }
    program_fail(EXIT_USAGE, "unknown option '@'; --help lists them", words[0], NULL);
}

void program_parse(char **words, const struct number_option *options, const char *help)
{
    for (; *words; words += parse_option(words, options)) {
        if (text_equal(*words, "--help") || text_equal(*words, "-h")) {
            program_say(STANDARD_OUTPUT, "@", help, NULL);
            sys_exit(0);
        }
    }
}
