/* Frees an object when its variable leaves scope: `AUTO(image) *image = image_open(...)`. */
#pragma once

#define AUTO(name) __attribute__((cleanup(name##_cleanup))) struct name

/* Follows the declaration of NAME_free, which must accept NULL. */
#define DEFINE_AUTO(name)                                                                          \
    static inline void name##_cleanup(struct name **object)                                        \
    {                                                                                              \
        name##_free(*object);                                                                      \
    }
