#include "host/cli/messages.h"

#include <stdio.h>

#include "events_knc/event.h"
#include "host/base/error.h"
#include "host/base/text.h"

void message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(text);
    fprintf(stderr, "micprof: %s\n", printable);
}

void message_note(const char *text, G_GNUC_UNUSED void *unused)
{
    message("%s", text);
}

int message_exit_status(const GError *error)
{
    if (!error)
        return 0;
    message("%s", error->message);
    /* The codes of GLib's own errors mean other things. */
    return error->domain == MICPROF_ERROR || error->domain == EVENT_ERROR ? error->code
                                                                          : ERROR_FAILED;
}
