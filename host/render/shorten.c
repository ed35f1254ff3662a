#include "host/render/shorten.h"

#include <glib.h>
#include <stdbool.h>

static const char *ellipsis(void)
{
    return g_get_charset(NULL) ? "\u2026" : "..";
}

/* Outside a UTF-8 locale, each byte may take a column. */
static size_t width_at(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (character < 0x80 || !g_get_charset(NULL))
        return g_utf8_next_char(at) - at;
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t shorten_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += width_at(text);
    return width;
}

static char *cut(const char *text, size_t width, size_t tail_room)
{
    if (shorten_width(text) <= width)
        return g_strdup(text);
    size_t room = width - MIN(width, shorten_width(ellipsis()));
    size_t head_room = room - MIN(room, tail_room);
    const char *head = text, *tail = text + strlen(text);
    for (size_t used = 0; (used += width_at(head)) <= head_room;)
        head = g_utf8_next_char(head);
    for (size_t used = head_room; (used += width_at(g_utf8_prev_char(tail))) <= room;)
        tail = g_utf8_prev_char(tail);
    return g_strdup_printf("%.*s%s%s", (int)(head - text), text, ellipsis(), tail);
}

char *shorten_end(const char *text, size_t width)
{
    return cut(text, width, 0);
}

char *shorten_middle(const char *text, size_t width)
{
    return cut(text, width, width / 2);
}

/* "f<int>(char)" becomes "f<..>(..)". */
static char *without_arguments(const char *name)
{
    GString *bare = g_string_new(NULL);
    unsigned depth = 0;
    for (const char *at = name; *at; at++) {
        size_t length = g_str_has_prefix(at, "operator") ? strlen("operator") : 0;
        if (length) { /* the brackets in its name have no partners */
            length += strspn(at + length, "<>=-");
            g_string_append_len(bare, at, depth ? 0 : (gssize)length);
            at += length - 1;
            continue;
        }
        depth -= depth && strchr(">)", *at);
        if (!depth)
            g_string_append_c(bare, *at);
        if (strchr("<(", *at) && !depth++ && !strchr(">)", at[1]))
            g_string_append(bare, ellipsis());
    }
    return g_string_free(bare, false);
}

char *shorten_function(const char *name, size_t width)
{
    if (shorten_width(name) <= width)
        return g_strdup(name);
    g_autofree char *bare = without_arguments(name);
    const char *rest = bare;
    for (const char *scope_end; shorten_width(rest) > width && (scope_end = strstr(rest, "::"));) {
        rest = scope_end + 2;
        if (shorten_width(ellipsis()) + shorten_width(rest) <= width)
            return g_strconcat(ellipsis(), rest, NULL);
    }
    return shorten_middle(rest, width);
}
