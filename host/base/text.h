/* Figures and names, worded for people. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that `text_count(n).chars` can be an argument of printf. */
struct figure {
    char chars[32];
};

struct figure text_count(uint64_t count);    /* 1,600,000 */
struct figure text_duration(double ns);      /* 1.25 s */
struct figure text_size(double bytes);       /* 1.5 MiB */
struct figure text_percent(double fraction); /* 84.2% */

/* Bytes, perhaps with K, M or G after them: 64M, 2 GiB. */
bool text_read_size(const char *text, uint64_t *bytes);

static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* The part after the last slash. NULL stays NULL. */
const char *text_base_name(const char *path);

/* Where the ".so" or ".so.6" of a shared library's file name starts; NULL for any other name. */
const char *text_library_suffix(const char *name);

/* Valid UTF-8 that cannot steer a terminal: control characters become visible escapes. */
char *text_printable(const char *text);

/* The words as one line that a shell would read back. */
char *text_command_line(char *const *words);

/* A command line for a heading: its first 100 bytes, in whole characters, and then "...". */
char *text_abridged(const char *text);
