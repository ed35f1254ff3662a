/* How far a sample lands from the instruction that caused it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    SKID_REACH = 12, /* parts 0 to SKID_REACH: so many instructions later, in execution order */
    SKID_AT_READER,  /* on the first instruction that needs the loaded value, where a core stalls */
    SKID_PAST_READER,
    SKID_PARTS
};

/* Only a falling tail goes further: a bulk that far off could be pinned on almost any load. */
enum { SKID_LONGEST_BULK = 8 };

struct skid {
    float weights[SKID_PARTS]; /* add up to 1 */
};

/* A skid that a fit may choose. */
struct skid_candidate {
    struct skid skid;
    float surprise; /* minus the log of how likely it was, before any sample was seen */
};

/* Evenly from `first` to `last`. */
struct skid skid_between(int first, int last);

/* "2", "1-3" or "reader". */
bool skid_parse(const char *text, struct skid *skid);

/* An array of struct skid_candidate. */
GArray *skid_candidates(void);

/* The most instructions that it spans. */
int skid_longest(const struct skid *skid);

/* Whether any of it waits for the first reader. */
bool skid_stalls(const struct skid *skid);

/* Without the parts that hardly count. The rest may add up to a little less than 1. */
struct skid skid_trim(const struct skid *skid);

/* "1 to 3 instructions after their cause". Free with g_free. */
char *skid_describe(const struct skid *skid);
