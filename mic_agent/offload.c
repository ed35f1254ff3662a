#include "mic_agent/offload.h"

#include "mic_agent/link.h"
#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

enum { ENVIRONMENT_LIMIT = 2 << 20, TABLE_LIMIT = 256 << 10 };

int offload_source_of(int pid)
{
    static char environment[ENVIRONMENT_LIMIT];
    struct path path;
    path_of_process(&path, pid, "/environ");
    size_t size = sys_read_text(path.text, environment, sizeof environment);
    for (const char *entry = environment; entry < environment + size; entry += strlen(entry) + 1) {
        const char *value = text_after(entry, "COI_SOURCE_PID=");
        if (value)
            return (int)text_number(&value, 10);
    }
    return 0;
}

/* The files are below BASE/coi_procs/NODE/PID/, and the table is beside that folder. */
void offload_report_origins(const char *path)
{
    const char *rest = text_past(path, "/coi_procs/");
    rest = rest ? text_past(rest, "/") : NULL;
    if (!rest || !text_number(&rest, 10) || *rest != '/')
        return;
    struct path table = {0};
    path_add_bytes(&table, path, rest - path);
    path_add(&table, ".mapping");
    link_end(WIRE_ORIGINS, sys_read_text(table.text, (char *)link_begin(TABLE_LIMIT), TABLE_LIMIT));
}
