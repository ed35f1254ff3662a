#include "host/cli/gate.h"

#include <math.h>

#include "host/base/error.h"
#include "host/base/formula.h"
#include "host/binary/code.h"
#include "host/cli/arguments.h"
#include "host/cli/messages.h"
#include "host/render/terminal.h"

enum { ROWS_LISTED = 20 };

#define EQUALS "\\s*[!=]=\\s*"
#define QUOTED "[\"']([^\"']*)[\"']"

/* A row's columns, then the table's facts. */
struct scope {
    const struct table *table;
    GPtrArray *names;
    GArray *columns; /* the index in the table of each name that is a column's */
};

struct outcome {
    size_t held, undecided, rows;
    GPtrArray *lines;    /* for the first rows that it held for */
    const char *lacking; /* a name that was null in an undecided row */
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct gate *gate = state->input;
    if (key != OPTION_FAIL_IF)
        return ARGP_ERR_UNKNOWN;
    gate->formulas = gate->formulas ?: g_ptr_array_new();
    g_ptr_array_add(gate->formulas, argument);
    return 0;
}

const struct argp gate_argp = {
    .options = (const struct argp_option[]){{"fail-if", OPTION_FAIL_IF, "FORMULA", 0,
                                             "Exit with status 3 if FORMULA, over the keys of the "
                                             "JSON, holds for any row; may be repeated"},
                                            {0}},
    .parser = parse_option};

void gate_clear(struct gate *gate)
{
    g_clear_pointer(&gate->formulas, g_ptr_array_unref);
}

bool gate_check_words(const struct gate *gate, const char *key, const char *const *words,
                      GError **error)
{
    if (!gate->formulas)
        return true;
    g_autofree char *pattern =
        g_strdup_printf("(?|\\b%s" EQUALS QUOTED "|" QUOTED EQUALS "%s\\b)", key, key);
    g_autoptr(GRegex) comparison = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < gate->formulas->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(comparison, gate->formulas->pdata[i], 0, &match);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *word = g_match_info_fetch(match, 1);
            if (g_strv_contains(words, word))
                continue;
            g_autofree char *known = g_strjoinv(", ", (char **)words);
            return error_usage(error, "--fail-if: %s is never '%s', but one of: %s", key, word,
                               known);
        }
    }
    return true;
}

/* Every table with a gate lists sites. */
static bool check_kinds(const struct gate *gate, GError **error)
{
    const char *kinds[SITE_KIND_COUNT + 1] = {0};
    for (enum site_kind kind = 0; kind < SITE_KIND_COUNT; kind++)
        kinds[kind] = site_kind_name(kind);
    return gate_check_words(gate, "kind", kinds, error) &&
           gate_check_words(gate, "kind_before", kinds, error);
}

static void list_names(const struct scope *scope)
{
    const struct table *table = scope->table;
    for (guint i = 0; i < table->columns->len; i++) {
        const char *key = g_array_index(table->columns, struct column, i).key;
        if (key) {
            g_ptr_array_add(scope->names, (char *)key);
            g_array_append_val(scope->columns, i);
        }
    }
    for (guint i = 0; i < table->facts->len; i++)
        g_ptr_array_add(scope->names, (char *)g_array_index(table->facts, struct fact, i).key);
}

/* With no row, the columns are null. */
static struct cell cell_of(const struct scope *scope, const struct cell *row, guint name)
{
    if (name >= scope->columns->len)
        return g_array_index(scope->table->facts, struct fact, name - scope->columns->len).cell;
    return row ? row[g_array_index(scope->columns, guint, name)] : cell_text(NULL);
}

static double value_of(struct cell cell)
{
    if (cell.type == CELL_NULL)
        return NAN;
    if (cell.type == CELL_TEXT)
        return formula_value_of_text(cell.text);
    return cell.type >= CELL_REAL ? cell.real : (double)cell.integer;
}

static const char *text_of(const struct cell *cell, struct figure *figure)
{
    *figure = terminal_figure(*cell);
    return cell->type == CELL_TEXT ? cell->text : figure->chars;
}

/* The row by the words and addresses that text shows, and the values that the formula used. */
static char *describe(const struct scope *scope, const struct cell *row,
                      const struct formula *formula)
{
    GString *line = g_string_new(NULL);
    struct figure figure;
    for (guint i = 0; row && i < scope->table->columns->len; i++)
        if (g_array_index(scope->table->columns, struct column, i).title &&
            (row[i].type == CELL_ADDRESS || (row[i].type == CELL_TEXT && *row[i].text)))
            g_string_append_printf(line, "%s%s", line->len ? " " : "", text_of(&row[i], &figure));
    const char *separator = line->len ? ": " : "";
    for (guint name = 0; name < scope->names->len; name++) {
        if (!formula_uses(formula, name))
            continue;
        struct cell cell = cell_of(scope, row, name);
        g_string_append_printf(line, "%s%s is %s", separator,
                               (const char *)scope->names->pdata[name], text_of(&cell, &figure));
        separator = ", ";
    }
    return g_string_free(line, false);
}

static void test_row(const struct scope *scope, const struct cell *row, const GPtrArray *formulas,
                     struct outcome *outcome)
{
    g_autofree double *values = g_new(double, scope->names->len + 1);
    for (guint name = 0; name < scope->names->len; name++)
        values[name] = value_of(cell_of(scope, row, name));
    outcome->rows++;
    const struct formula *undecided = NULL;
    for (guint i = 0; i < formulas->len; i++) {
        double value = formula_value(formulas->pdata[i], values);
        if (isnan(value)) {
            undecided = formulas->pdata[i];
        } else if (value != 0) {
            if (outcome->held++ < ROWS_LISTED)
                g_ptr_array_add(outcome->lines, describe(scope, row, formulas->pdata[i]));
            return;
        }
    }
    outcome->undecided += undecided != NULL;
    for (guint name = 0; undecided && name < scope->names->len; name++)
        if (formula_uses(undecided, name) && isnan(values[name]))
            outcome->lacking = scope->names->pdata[name];
}

static bool uses_columns(const struct scope *scope, const struct formula *formula)
{
    for (guint name = 0; name < scope->columns->len; name++)
        if (formula_uses(formula, name))
            return true;
    return false;
}

/* Each alternative stands alone, so that a null in one does not hide another that holds. One of
 * facts only goes to `overall`. */
static bool compile(const struct scope *scope, const char *text, GPtrArray *by_row,
                    GPtrArray *overall, GError **error)
{
    const char *const *names = (const char *const *)scope->names->pdata;
    AUTO(formula) *whole = formula_new(text, names, error);
    if (!whole)
        return false;
    g_auto(GStrv) alternatives = formula_alternatives(text);
    for (char **part = alternatives; *part; part++) {
        struct formula *formula = formula_new(*part, names, error);
        if (!formula)
            return false;
        g_ptr_array_add(uses_columns(scope, formula) ? by_row : overall, formula);
    }
    return true;
}

static void tell(const struct outcome *outcome, bool is_of_rows)
{
    for (guint i = 0; i < outcome->lines->len; i++) {
        const char *line = outcome->lines->pdata[i];
        message("--fail-if holds%s%s", *line ? ": " : "", line);
    }
    if (!outcome->undecided)
        return;
    g_autofree char *rows =
        g_strdup_printf(" for %s of %s row%s", text_count(outcome->undecided).chars,
                        text_count(outcome->rows).chars, text_plural(outcome->rows));
    message("--fail-if is not available%s, as %s %s", is_of_rows ? rows : "",
            outcome->lacking ?: "it",
            outcome->lacking ? "is null" : "divides by zero or gives no number");
}

bool gate_write(const struct gate *gate, const struct results *results, const struct table *shown,
                const struct table *whole, GError **error)
{
    if (!gate->formulas)
        return results_write(results, shown, error);
    if (!check_kinds(gate, error))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(guint));
    struct scope scope = {whole, names, columns};
    list_names(&scope);
    g_autoptr(GPtrArray) by_row = g_ptr_array_new_with_free_func((GDestroyNotify)formula_free);
    g_autoptr(GPtrArray) overall = g_ptr_array_new_with_free_func((GDestroyNotify)formula_free);
    for (guint i = 0; i < gate->formulas->len; i++) {
        if (!compile(&scope, gate->formulas->pdata[i], by_row, overall, error)) {
            g_prefix_error(error, "--fail-if: ");
            return false;
        }
    }
    if (!results_write(results, shown, error))
        return false;

    g_autoptr(GPtrArray) fact_lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) row_lines = g_ptr_array_new_with_free_func(g_free);
    struct outcome of_facts = {.lines = fact_lines}, of_rows = {.lines = row_lines};
    test_row(&scope, NULL, overall, &of_facts);
    for (size_t row = 0; row < table_row_count(whole); row++)
        test_row(&scope, table_row(whole, row), by_row, &of_rows);
    tell(&of_facts, false);
    tell(&of_rows, true);
    if (of_rows.held)
        return ERROR_SET(error, ERROR_CONDITION, "--fail-if held for %s of %s row%s",
                         text_count(of_rows.held).chars, text_count(of_rows.rows).chars,
                         text_plural(of_rows.rows));
    return !of_facts.held || ERROR_SET(error, ERROR_CONDITION, "--fail-if held for the whole");
}
