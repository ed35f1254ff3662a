/* The sampled code of one build, by the source function that it came from: wherever that was
 * inlined, cloned or cut into OpenMP regions. */
#pragma once

#include "host/diff/line_match.h"
#include "host/profile/spots.h"

struct routine {
    const char *name;  /* NULL for code with no symbol, which has one routine for each image */
    const char *file;  /* a base name; NULL for code with no lines */
    const char *image; /* a base name; NULL where nothing was mapped */
    uint64_t content;  /* of the image; 0 if not known, or if it is in several */
    GArray *lines;     /* struct line_print, rising; set by routines_finish */

    /* For the matching */
    struct routine *partner;
    int32_t *line_partners;
};

struct routines;

/* Functions whose names are in `unlined`, a set that it borrows, are taken to have no lines. */
struct routines *routines_new(GHashTable *unlined);
void routines_free(struct routines *routines);

/* Adds the name of the spot's function to such a set, if its build has no lines for it. */
void routines_note_unlined(GHashTable *unlined, const struct spot *spot);

/* The spot's routine, which is added if it is new; and its line, or 0. */
struct routine *routines_add(struct routines *routines, const struct spot *spot, unsigned *line);

/* Reads the lines of all the functions that were added. Returns the routines that were. */
const GPtrArray *routines_finish(struct routines *routines);

/* The index among its lines of one that routines_add gave. */
uint32_t routine_find_line(const struct routine *routine, unsigned line);
