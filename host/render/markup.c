#include "host/render/markup.h"

#include "host/base/text.h"

char *markup_escape(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) legal = g_string_new(printable);

    /* Valid UTF-8, but no XML parser takes them. */
    g_string_replace(legal, "\ufffe", "\\ufffe", 0);
    g_string_replace(legal, "\uffff", "\\uffff", 0);
    return g_markup_escape_text(legal->str, -1);
}
