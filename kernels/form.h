/* The instruction sets that each loop is compiled for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __MIC__
#undef KERNEL_X86_FORMS
#endif

enum form { FORM_SCALAR, FORM_AVX2, FORM_AVX512, FORM_COUNT };

/* One pass of one thread over the items [begin, end). */
typedef void form_loop(const void *data, size_t begin, size_t end);

/* Initialises a `form_loop *[FORM_COUNT]`. */
#ifdef KERNEL_X86_FORMS
#define FORM_LOOPS(name)                                                                           \
    {                                                                                              \
        name##_scalar, name##_avx2, name##_avx512                                                  \
    }
#else
#define FORM_LOOPS(name)                                                                           \
    {                                                                                              \
        name##_scalar                                                                              \
    }
#endif

/* Ends with NULL. */
extern const char *const form_names[];

/* Why the form cannot run here, or NULL if it can. */
const char *form_obstacle(enum form form);
enum form form_widest(void);
