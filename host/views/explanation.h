/* A few sentences on one instruction: where its samples came from, and what it is blamed for. */
#pragma once

#include "host/base/table.h"
#include "host/views/code_view.h"

/* The spot must be an instruction. */
void explanation_add(const struct profile *profile, const struct blame *blame,
                     const struct spot *spot, struct table *table);

/* For a row of a view by site: what it is blamed for, and why, at the instruction where most of
 * that landed. Nothing if its code is not known. */
void explanation_of_site(const struct code_view *view, const struct blame *blame, uint32_t row,
                         struct table *table);
