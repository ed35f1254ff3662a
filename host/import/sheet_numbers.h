/* Addresses and counts, as people and spreadsheets write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SHEET_COUNT_LIMIT 1000000000000000000ULL /* also for the sum of a column */

struct sheet_address {
    uint64_t hex, decimal;
    bool may_be_decimal; /* it has only digits */
};

bool sheet_address_parse(const char *text, struct sheet_address *address);

enum { MARK_COMMA = 1, MARK_POINT = 2 };

/* How a column writes its numbers. 1.600 alone could be 1600 or 1.6; its neighbours may tell. */
struct number_style {
    unsigned grouping, decimal; /* the marks seen in each role, beyond doubt */
    int exponent;               /* a cell counts in 10 to this power */
    bool is_time;               /* a cell may give a unit of its own, and is rounded to 1 ns */
};

void sheet_number_learn(struct number_style *style, const char *text);

/* An empty cell is 0. An error is a phrase to follow the cell, such as "is negative". */
bool sheet_number_parse(const struct number_style *style, const char *text, uint64_t *value,
                        GError **error);

/* The power of ten that turns "ms" and the like into ns, or -1. */
int sheet_time_exponent(const char *unit);
