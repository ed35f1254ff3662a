#include "host/cli/arguments.h"

#include <inttypes.h>

#include "host/base/text.h"

uint64_t argument_number(const struct argp_state *state, const char *option, const char *text,
                         uint64_t least, uint64_t most)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        argp_error(state, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                   option, least, most, text);
    return number;
}

uint64_t argument_size(const struct argp_state *state, const char *option, const char *text)
{
    uint64_t bytes = 0;
    if (!text_read_size(text, &bytes))
        argp_error(state, "%s takes a size such as 512M or 2G, not '%s'", option, text);
    return bytes;
}

unsigned argument_choice(const struct argp_state *state, const char *option, const char *text,
                         const char *const *names)
{
    for (unsigned i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], text) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    argp_error(state, "%s takes one of %s; not '%s'", option, list, text);
    return 0;
}

void argument_id_set(const struct argp_state *state, const char *option, const char *text,
                     struct id_set **set)
{
    id_set_free(*set);
    if (!(*set = id_set_parse(text)))
        argp_error(state, "%s takes a list such as 0,4-7, not '%s'", option, text);
}
