/* How an event's figures and a program's places are worded, the same in every view. */
#pragma once

#include "host/base/table.h"
#include "host/base/text.h"
#include "host/profile/spots.h"

/* Timers count nanoseconds, and show as time. */
struct cell wording_amount_cell(const struct run_event *event, uint64_t amount);
struct figure wording_amount(const struct run_event *event, double amount);

/* An estimate, as a whole number for CSV and JSON. */
struct cell wording_rounded(double amount);

/* "gather", "load" and so on; "instruction" for one that touches no memory. */
const char *wording_kind(enum site_kind kind);

/* "time", "page faults", "events" and so on; and the same as a column's title. */
const char *wording_noun(const struct run_event *event);
const char *wording_title(const struct run_event *event);

/* The options of `record` that set how often the event is sampled. */
const char *wording_rate_options(const struct run_event *event);

/* "spmv.c:367" or, with no line, the image's name. Free with g_free. */
char *wording_place(const char *image_path, struct source_place place);

/* "spmv.c:367" or, with no line, "0x40100a in app". Free with g_free. */
char *wording_spot(const struct spot *spot);

/* "<0x401000>", for a function that has no name. Free with g_free. */
char *wording_nameless(const struct function *function);
