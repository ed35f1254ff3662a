#pragma once

#include <glib.h>

/* The value of a pointer that is made on first use. Threads that come at the same time each make
 * one, and all but the first destroy theirs. That is rare, and g_once would cost a system call. */
#define ONCE(slot, make, destroy)                                                                  \
    ({                                                                                             \
        if (G_UNLIKELY(!g_atomic_pointer_get(slot))) {                                             \
            __auto_type once_made = (make);                                                        \
            if (!g_atomic_pointer_compare_and_exchange(slot, NULL, once_made))                     \
                (destroy)(once_made);                                                              \
        }                                                                                          \
        g_atomic_pointer_get(slot);                                                                \
    })
