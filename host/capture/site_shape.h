/* What one gather or scatter was seen to do, as a capture stores it. */
#pragma once

#include "host/base/bytes.h"
#include "mic_agent/shape/shape.h"

enum shape_source {
    SHAPE_SAMPLED,  /* some executions of a native run */
    SHAPE_MODELLED, /* every execution, under the model */
    SHAPE_SOURCE_COUNT,
};

/* A site may have any number of these, which add up. */
struct site_shape {
    uint64_t location; /* of the instruction */
    enum shape_source source;
    int32_t tid, cpu; /* or NO_ID, for several */
    uint64_t tick;    /* or 0, for the whole run */
    struct shape shape;
    uint64_t weight; /* of each execution against those of the site's other frames; 0 counts as 1 */
};

void site_shape_encode(const struct site_shape *site, GByteArray *out);

/* Fails the cursor if the bytes make no sense. */
void site_shape_decode(struct site_shape *site, struct cursor *payload);
