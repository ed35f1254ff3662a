#include "host/base/formula.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <muParserDLL.h>
#include <unistd.h>

#include "host/base/error.h"

enum { FAULTS = FE_DIVBYZERO | FE_INVALID };

struct formula {
    muParserHandle_t parser;
    unsigned count;
    double *values;
    bool *is_used;
    bool is_never_available; /* constants, which are worked out as it is read, divide by zero */
};

/* clang-format off */
#define EACH_CALL(X) \
    X(AddValIdent) X(Create) X(DefineConst) X(DefineInfixOprt) X(DefinePostfixOprt) \
    X(DefineVar) X(Error) X(Eval) X(EvalMulti) X(GetErrorMsg) \
    X(GetExprVar) X(GetExprVarNum) X(Release) X(SetExpr)
/* clang-format on */
#define DECLARE(name) typeof(mup##name) *(name);
#define LOOK_UP(name) mup.name = dlsym(library, "mup" #name);

static struct {
    EACH_CALL(DECLARE)
} mup;

/* Debian's muParser brings in libgomp, which obeys OMP_PROC_BIND as it loads: it would pin micprof
 * to one CPU, and with it the program to be profiled. So it is not linked, and loads without seeing
 * the environment. */
static bool load_library(GError **error)
{
    if (mup.Create)
        return true;
    char **own = environ, *none[] = {NULL};
    environ = none;
    void *library = dlopen("libmuparser.so.2", RTLD_LAZY);
    environ = own;
    if (!library)
        return error_fail(error, "formulas need muParser: %s", dlerror());
    EACH_CALL(LOOK_UP)
    return true;
}

/* Far from any figure that a text might be compared with by mistake. */
double formula_value_of_text(const char *text)
{
    return -0x1p52 - g_quark_from_string(text);
}

/* Past the closing quote; or NULL, where no quoted text starts. */
static const char *end_of_quoted(const char *at)
{
    const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    return close ? close + 1 : NULL;
}

/* muParser has no variables of text, so quoted text is read as a number. */
static muInt_t read_quoted(const muChar_t *at, muInt_t *position, muFloat_t *value)
{
    const char *end = end_of_quoted(at);
    if (!end)
        return false;
    g_autofree char *text = g_strndup(at + 1, end - at - 2);
    *value = formula_value_of_text(text);
    *position += (muInt_t)(end - at);
    return true;
}

static muInt_t read_address(const muChar_t *at, muInt_t *position, muFloat_t *value)
{
    if (!g_str_has_prefix(at, "0x") || !g_ascii_isxdigit(at[2]))
        return false;
    char *end;
    *value = (double)g_ascii_strtoull(at, &end, 16);
    *position += (muInt_t)(end - at);
    return true;
}

static muFloat_t negate(muFloat_t value)
{
    return value == 0;
}

static muFloat_t percent(muFloat_t value)
{
    return value / 100;
}

/* muParser would assign, and so make `kind = "gather"` hold for anything. */
static bool has_assignment(const char *text)
{
    for (const char *at = text; *at; at = end_of_quoted(at) ?: at + 1) {
        if (strchr("<>!=", *at) && at[1] == '=')
            at++;
        else if (*at == '=')
            return true;
    }
    return false;
}

char **formula_alternatives(const char *text)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    const char *start = text;
    int depth = 0;
    for (const char *at = text; *at; at = end_of_quoted(at) ?: at + 1) {
        depth += (*at == '(') - (*at == ')');
        if (!depth && *at == '?') /* it binds more loosely still */
            return g_strdupv((char *[]){(char *)text, NULL});
        if (!depth && at[0] == '|' && at[1] == '|') {
            g_ptr_array_add(parts, g_strndup(start, at - start));
            start = ++at + 1;
        }
    }
    g_ptr_array_add(parts, g_strdup(start));
    g_ptr_array_add(parts, NULL);
    return (char **)g_ptr_array_steal(parts, NULL);
}

static char **spell(const char *const *names)
{
    char **spellings = g_strdupv((char **)names);
    for (char **name = spellings; *name; name++)
        g_strcanon(*name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return spellings;
}

/* Defines the names that the text has, which muParser lists whether it knows them or not. */
static bool bind_names(struct formula *formula, const char *text, const char *const *names,
                       GError **error)
{
    g_auto(GStrv) spellings = spell(names);
    feclearexcept(FAULTS);
    int count = mup.GetExprVarNum(formula->parser);
    formula->is_never_available = fetestexcept(FAULTS);
    for (int i = 0; i < count; i++) {
        const char *name = NULL;
        double *unused;
        mup.GetExprVar(formula->parser, i, &name, &unused);
        unsigned index = 0;
        while (spellings[index] && g_strcmp0(spellings[index], name) != 0)
            index++;
        if (!spellings[index]) {
            g_autofree char *known = g_strjoinv(", ", spellings);
            return error_usage(
                error, "unknown name '%s' in '%s'; text needs quotes, and the names are: %s", name,
                text, known);
        }
        formula->is_used[index] = true;
        mup.DefineVar(formula->parser, spellings[index], &formula->values[index]);
    }
    return true;
}

static bool check_syntax(struct formula *formula, const char *text, GError **error)
{
    int results = 1;
    if (!mup.Error(formula->parser)) {
        mup.EvalMulti(formula->parser, &results);
        if (!mup.Error(formula->parser))
            return results == 1 ||
                   error_usage(error, "'%s' has a comma outside a function's arguments", text);
    }
    return error_usage(error, "cannot read '%s': %s", text, mup.GetErrorMsg(formula->parser));
}

static bool check_text(const char *text, GError **error)
{
    if (strlen(text) > FORMULA_LENGTH_LIMIT)
        return error_usage(error, "a formula has at most %d characters", FORMULA_LENGTH_LIMIT);
    if (!text[strspn(text, " \t\n")])
        return error_usage(error, "the formula is empty");
    return !has_assignment(text) || error_usage(error, "'%s' has a lone =; compare with ==", text);
}

struct formula *formula_new(const char *text, const char *const *names, GError **error)
{
    if (!check_text(text, error) || !load_library(error))
        return NULL;
    unsigned count = g_strv_length((char **)names);
    AUTO(formula) *formula = g_new(struct formula, 1);
    *formula = (struct formula){mup.Create(muBASETYPE_FLOAT), count, g_new0(double, count + 1),
                                g_new0(bool, count + 1)};
    mup.AddValIdent(formula->parser, read_quoted);
    mup.AddValIdent(formula->parser, read_address);
    mup.DefineInfixOprt(formula->parser, "!", negate, true);
    mup.DefinePostfixOprt(formula->parser, "%", percent, true);
    mup.DefineConst(formula->parser, "true", 1);
    mup.DefineConst(formula->parser, "false", 0);
    mup.SetExpr(formula->parser, text);
    return bind_names(formula, text, names, error) && check_syntax(formula, text, error)
               ? g_steal_pointer(&formula)
               : NULL;
}

void formula_free(struct formula *formula)
{
    if (!formula)
        return;
    mup.Release(formula->parser);
    g_free(formula->values);
    g_free(formula->is_used);
    g_free(formula);
}

bool formula_uses(const struct formula *formula, unsigned name)
{
    return formula->is_used[name];
}

double formula_value(struct formula *formula, const double *values)
{
    for (unsigned i = 0; i < formula->count; i++) {
        if (formula->is_used[i] && isnan(values[i]))
            return NAN;
        formula->values[i] = values[i];
    }

    /* The result alone would not tell: x / 0 > 1 gives a plain 1. */
    feclearexcept(FAULTS);
    double value = mup.Eval(formula->parser);
    return formula->is_never_available || fetestexcept(FAULTS) || !isfinite(value) ? NAN : value;
}
