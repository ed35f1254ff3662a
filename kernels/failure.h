/* Errors travel up as text, worded for the user. Only main.c prints them. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct failure {
    char message[1024];
};

/* Sets the message and gives false, for `return failure_set(failure, ...)`. */
#define failure_set(failure, ...)                                                                  \
    (snprintf((failure)->message, sizeof(failure)->message, __VA_ARGS__), false)
