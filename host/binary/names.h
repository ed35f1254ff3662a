/* Turns symbols back into the names that the programmer wrote. */
#pragma once

#include <stdbool.h>

enum language { LANGUAGE_UNKNOWN, LANGUAGE_FORTRAN, LANGUAGE_OTHER };

/* What the debug information says of a symbol's source file; all zero without any. */
struct name_context {
    enum language language;
    const char *program; /* the name of its Fortran main program, or NULL */
};

/* Suffixes of the compiler's, such as ".cold" and "._omp_fn.0", stay. Free with g_free. */
char *name_for_display(const char *symbol, struct name_context context);

/* Whether this is one of clang's OpenMP regions, which are not named after their function. */
bool name_lacks_parent(const char *symbol);

/* False if name_for_display gives the same in every context. */
bool name_depends_on_language(const char *symbol);

/* False only if the name of a C++ symbol cannot hold the text. It spares demangling. */
bool name_may_hold(const char *symbol, const char *text);
