#include "mic_agent/text.h"

#include "mic_agent/runtime.h"

void path_add_bytes(struct path *path, const char *bytes, size_t count)
{
    size_t room = sizeof path->text - 1 - path->length;
    if (count > room)
        count = room;
    memcpy(path->text + path->length, bytes, count);
    path->length += count;
    path->text[path->length] = '\0';
}

void path_add(struct path *path, const char *text)
{
    path_add_bytes(path, text, strlen(text));
}

void path_add_number(struct path *path, uint64_t number, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    path_add_bytes(path, digits + first, sizeof digits - first);
}

void path_of_process(struct path *path, int pid, const char *rest)
{
    path->length = 0;
    path_add(path, "/proc/");
    path_add_number(path, pid, 10);
    path_add(path, rest);
}

const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

const char *text_past(const char *text, const char *part)
{
    for (; *text; text++) {
        const char *rest = text_after(text, part);
        if (rest)
            return rest;
    }
    return NULL;
}

bool text_equal(const char *left, const char *right)
{
    const char *rest = text_after(left, right);
    return rest && !*rest;
}

uint64_t text_number(const char **cursor, unsigned base)
{
    uint64_t number = 0;
    for (;; ++*cursor) {
        char digit = **cursor;
        if (digit >= '0' && digit <= '9')
            number = number * base + (digit - '0');
        else if (base == 16 && digit >= 'a' && digit <= 'f')
            number = number * base + (digit - 'a' + 10);
        else
            return number;
    }
}

uint64_t text_field(const char *text, unsigned base)
{
    while (text && (*text == ' ' || *text == '\t'))
        text++;
    return text ? text_number(&text, base) : 0;
}
