/* What each column of a table holds, by its header. */
#pragma once

#include "host/capture/run.h"
#include "host/import/sheet_numbers.h"
#include "host/import/sheet_text.h"

enum column_role {
    COLUMN_OTHER,
    COLUMN_ADDRESS,
    COLUMN_ASSEMBLY,
    COLUMN_EVENTS,
    COLUMN_SAMPLES, /* beside a column of events */
};

struct sheet_column {
    const char *title;
    enum column_role role;
    bool is_key; /* rows that differ in it must not be added up */

    struct run_event event;
    struct number_style style;
    bool is_declared; /* its title says that it holds counts */
    bool is_known;    /* and of which event, so the cause is no guess */
    bool is_total;    /* VTune's :Total */
    bool is_in_samples;
    const struct sheet_column *samples;
};

bool sheet_column_is_address(const char *title);

/* Fills a column for each cell. `strings` owns their text. */
bool sheet_columns_read(const struct sheet_line *header, struct sheet_column *columns,
                        GStringChunk *strings, GError **error);
