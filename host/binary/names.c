#include "host/binary/names.h"

#include "host/binary/demangler.h"
#include "host/binary/image.h"

/* `separator` is `length` bytes inside `name`, between the module and the procedure. */
static char *module_procedure(const char *name, const char *separator, size_t length)
{
    return g_strdup_printf("%.*s::%s", (int)(separator - name), name, separator + length);
}

static char *fortran_name(const char *symbol, struct name_context context)
{
    if (context.language == LANGUAGE_OTHER)
        return NULL;
    if (strcmp(symbol, "MAIN__") == 0)
        return g_strndup(context.program ? context.program : symbol, IMAGE_NAME_MAX);

    const char *gnu = g_str_has_prefix(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (gnu)
        return module_procedure(symbol + 2, gnu, strlen("_MOD_"));

    if (!g_ascii_isalpha(symbol[0]) || !g_str_has_suffix(symbol, "_"))
        return NULL;
    g_autofree char *bare = g_strndup(symbol, strlen(symbol) - 1);
    const char *intel = strstr(bare, "_mp_");
    if (intel)
        return module_procedure(bare, intel, strlen("_mp_"));
    /* A C name may end in an underscore too, so only the language can tell. */
    return context.language == LANGUAGE_FORTRAN ? g_steal_pointer(&bare) : NULL;
}

/* Rewrites ICC's "L_PARENT_LINE__par_loop0_2_5" as "PARENT.par_loop0_2_5". */
static char *with_region_as_suffix(const char *symbol)
{
    const char *region = g_str_has_prefix(symbol, "L_") ? g_strrstr(symbol + 2, "__par_") : NULL;
    const char *line = region ? memrchr(symbol + 2, '_', region - (symbol + 2)) : NULL;
    if (!line)
        return g_strdup(symbol);
    return g_strdup_printf("%.*s.%s", (int)(line - (symbol + 2)), symbol + 2, region + 2);
}

char *name_for_display(const char *symbol, struct name_context context)
{
    g_autofree char *bounded = g_strndup(symbol, strnlen(symbol, IMAGE_NAME_MAX));
    bounded[strcspn(bounded, "@")] = '\0'; /* the symbol's version */
    g_autofree char *whole = with_region_as_suffix(bounded);

    /* A dot before "_MOD_" belongs to the name of a Fortran submodule. */
    const char *procedure = g_str_has_prefix(whole, "__") ? strstr(whole, "_MOD_") : NULL;
    const char *suffix = procedure ? procedure : whole;
    suffix += strcspn(suffix, ".");
    g_autofree char *stem = g_strndup(whole, suffix - whole);

    /* gfortran numbers the procedures that others contain. */
    if (context.language == LANGUAGE_FORTRAN && suffix[0] == '.' &&
        suffix[1 + strspn(suffix + 1, "0123456789")] == '\0')
        return g_steal_pointer(&stem);

    g_autofree char *name = demangle(stem);
    if (!name)
        name = fortran_name(stem, context);
    return g_strconcat(name ? name : stem, suffix, NULL);
}

bool name_depends_on_language(const char *symbol)
{
    if (g_str_has_prefix(symbol, "_Z")) /* C++ */
        return false;
    g_autofree char *in_fortran =
        name_for_display(symbol, (struct name_context){LANGUAGE_FORTRAN, ""});
    g_autofree char *in_other = name_for_display(symbol, (struct name_context){LANGUAGE_OTHER});
    return strcmp(in_fortran, in_other) != 0;
}

bool name_may_hold(const char *symbol, const char *text)
{
    /* A symbol spells out each word of its name, except those that the language provides. */
    static const char provided[] =
        "std allocator basic_string basic_istream basic_ostream basic_iostream char_traits "
        "operator new delete co_await lambda unnamed type anonymous namespace abi default arg "
        "non-virtual covariant return thunk to TLS init wrapper function for transaction clone "
        "void bool char8_t char16_t char32_t wchar_t short int long unsigned float double "
        "__int128 __float128 __vector _Complex const volatile restrict noexcept throw auto "
        "decltype nullptr sizeof true false parm omp_region plt";
    if (!g_str_has_prefix(symbol, "_Z"))
        return true;
    size_t symbol_length = strnlen(symbol, IMAGE_NAME_MAX);
    for (size_t length; *text; text += MAX(length, 1)) {
        for (length = 0; g_ascii_isalpha(text[length]);)
            length++;
        if (!memmem(symbol, symbol_length, text, length) &&
            !memmem(provided, sizeof provided, text, length))
            return false;
        if (text[length] == '<' || text[length] == '(') /* arguments are abbreviated in more ways */
            break;
    }
    return true;
}

bool name_lacks_parent(const char *symbol)
{
    return strncmp(symbol, ".omp", strlen(".omp")) == 0;
}
