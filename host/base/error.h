/* Errors travel up as GError, worded for the user. Only host/cli prints them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MICPROF_ERROR g_quark_from_static_string("micprof")

/* The codes are the tool's exit statuses. */
enum { ERROR_FAILED = 1, ERROR_USAGE = 2, ERROR_CONDITION = 3 };

/* Both set *error and give false, for `return error_fail(error, ...)`. They are macros so that
 * the static analyser sees the false. */
#define error_fail(error, ...) ERROR_SET(error, ERROR_FAILED, __VA_ARGS__)
#define error_usage(error, ...) ERROR_SET(error, ERROR_USAGE, __VA_ARGS__)
#define ERROR_SET(error, code, ...)                                                                \
    ({                                                                                             \
        g_set_error(error, MICPROF_ERROR, code, __VA_ARGS__);                                      \
        false;                                                                                     \
    })
