/* What a remote agent would leave behind if it were killed: the command's session, and its copies.
 * The shell that started it then has another agent read this. Failures to write are ignored. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Where each thing stands in the file. */
enum { JOURNAL_SESSION = 0, JOURNAL_COPIES = sizeof(int) };

void journal_open(const char *path);
void journal_write(size_t offset, const void *bytes, size_t size);

/* Whether all of it was there. */
bool journal_read(size_t offset, void *bytes, size_t size);
