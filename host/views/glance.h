/* The cores and the top sites of a recording so far. */
#pragma once

#include "host/views/heatmap.h"

enum { GLANCE_SITES = 10 };

/* It points into no capture, so another thread may draw it. */
struct glance {
    char *heading;
    struct heatmap *cores;
    struct table *sites;
};

void glance_free(struct glance *glance);
DEFINE_AUTO(glance)

/* Keeps the sums from one glance to the next, so that each sample is added once. */
struct watch;

/* Borrows the descriptor of a capture that is being written. */
struct watch *watch_new(int fd);
void watch_free(struct watch *watch);
DEFINE_AUTO(watch)

/* Of the first event, in the file's first `size` bytes. NULL if they cannot be read. */
struct glance *watch_glance(struct watch *watch, size_t size);
