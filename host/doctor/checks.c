#include "host/doctor/checks.h"

#include "host/base/text.h"

static void put_row(struct table *table, const char *name, enum check_status status,
                    const char *finding, const char *remedy)
{
    static const char *const statuses[] = {"ok", "note", "skipped", "warning", "fault"};
    g_autofree char *both = g_strconcat(finding, remedy ? ". Remedy: " : NULL, remedy, NULL);
    TABLE_PUT(table, {{"check", "CHECK"}, cell_text(name)},
              {{"status"}, cell_text(statuses[status])},
              {{NULL, "STATUS"}, cell_text(status == CHECK_FAULT ? "FAULT" : statuses[status])},
              {{"finding"}, cell_text(finding)}, {{"remedy"}, cell_text(remedy)},
              {{NULL, "FINDING", CUT_WRAP}, cell_text(both)});
    table_end_row(table);
}

void checks_begin(struct checks *checks)
{
    *checks = (struct checks){table_new()};
    put_row(checks->table, "", CHECK_OK, "", NULL);
}

void checks_add(struct checks *checks, const char *name, enum check_status status,
                const char *remedy, const char *finding, ...)
{
    g_assert(remedy || status <= CHECK_NOTE);
    va_list arguments;
    va_start(arguments, finding);
    g_autofree char *text = g_strdup_vprintf(finding, arguments);
    va_end(arguments);
    put_row(checks->table, name, status, text, remedy);
    checks->counts[status]++;
}

void checks_end(struct checks *checks, const char *target)
{
    struct table *table = checks->table;
    unsigned faults = checks->counts[CHECK_FAULT], warnings = checks->counts[CHECK_WARNING];
    table_fact(table, "version", cell_text(MICPROF_VERSION), true);
    table_fact(table, "target", cell_text(target), true);
    table_origin(table, NULL, NULL, true);
    table_fact(table, "faults", cell_count(faults), false);
    table_remark(table, REMARK_FINDING, "micprof %s finds %u fault%s and %u warning%s on %s.",
                 MICPROF_VERSION, faults, text_plural(faults), warnings, text_plural(warnings),
                 target);
}
