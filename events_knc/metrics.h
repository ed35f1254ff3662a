/* The figures that follow from counts: their formulas, readings and thresholds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "events_knc/event.h"

/* Groups that only metrics have. The others are those of groups.h. */
#define METRICS_DEFAULT "default"
#define METRICS_ALL "all"

enum metric_form { AS_NUMBER, AS_COUNT, AS_SHARE };

struct metric {
    const char *name;
    const char *groups;  /* separated by spaces */
    const char *formula; /* over events, earlier metrics, `seconds` and `thread_cycles` */
    const char *reading;
    const char *threshold; /* a formula that holds when the figure deserves a look; or NULL */
    const char *advice;    /* what to look at then */
    enum metric_form form;
    bool is_verified;   /* the threshold was read in Intel's text; if not, a rule of thumb */
    bool needs_cores;   /* it means nothing for one thread or CPU */
    bool is_unmodelled; /* nor on the model */
};

/* For a card or for any other processor, ending with a NULL name. */
const struct metric *metrics_of(const struct processor *processor);

/* In either case. NULL if the processor has none of that name. */
const struct metric *metric_find(const struct processor *processor, const char *name);

bool metric_is_in(const struct metric *metric, const char *group);
