/* Strings and paths. */
#pragma once

#include "mic_agent/sys.h"

struct path {
    size_t length;
    char text[SYS_PATH_LIMIT + 64];
};

/* Text that does not fit is cut off, which leaves a path longer than the kernel accepts. */
void path_add_bytes(struct path *path, const char *bytes, size_t count);
void path_add(struct path *path, const char *text);
void path_add_number(struct path *path, uint64_t number, unsigned base);

/* Sets the path to /proc/PID followed by `rest`. */
void path_of_process(struct path *path, int pid, const char *rest);

/* What follows `prefix` in `text`, or NULL if it starts otherwise. */
const char *text_after(const char *text, const char *prefix);

/* What follows the first `part` in `text`, or NULL. */
const char *text_past(const char *text, const char *part);

bool text_equal(const char *left, const char *right);

/* Reads digits of base 10 or 16, and moves the cursor past them. */
uint64_t text_number(const char **cursor, unsigned base);

/* The number after any blanks; 0 for NULL. */
uint64_t text_field(const char *text, unsigned base);
