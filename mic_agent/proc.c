#include "mic_agent/proc.h"

#include "mic_agent/files.h"
#include "mic_agent/link.h"
#include "mic_agent/runtime.h"
#include "mic_agent/text.h"
#include "mic_agent/thread_status.h"

enum { MAPS_BUFFER_SIZE = 4 * SYS_PATH_LIMIT };

struct directory_entry {
    uint64_t inode, next;
    uint16_t size;
    uint8_t type;
    char name[];
};

static int list_ids(const char *folder, int *ids)
{
    long fd = sys_open_for_reading(folder);
    if (fd < 0)
        return fd;
    int count = 0;
    uint64_t buffer[1024] = {0};
    for (long size; (size = SYS(getdents64, fd, buffer, sizeof buffer)) > 0;) {
        for (long at = 0; at < size && count < PROC_ID_LIMIT;) {
            const struct directory_entry *entry = (const void *)((char *)buffer + at);
            const char *name = entry->name;
            int id = text_number(&name, 10);
            if (id && !*name)
                ids[count++] = id;
            at += entry->size;
        }
    }
    SYS(close, fd);
    return count;
}

int proc_read_threads(int pid, int *tids)
{
    struct path folder;
    path_of_process(&folder, pid, "/task");
    return list_ids(folder.text, tids);
}

const int *proc_list_threads(int pid, int *count)
{
    static int *tids;
    if (!tids)
        tids = sys_allocate(PROC_ID_LIMIT * sizeof *tids);
    *count = proc_read_threads(pid, tids);
    return tids;
}

struct proc_family proc_family_of(int tid)
{
    struct thread_status status;
    thread_status_read(&status, tid);
    return (struct proc_family){thread_status_number(&status, "\nTgid:", 10),
                                thread_status_number(&status, "\nPPid:", 10)};
}

int proc_latest_id(void)
{
    char text[128];
    sys_read_text("/proc/loadavg", text, sizeof text);
    return text_field(text_past(text_past(text, "/") ?: "", " "), 10);
}

int proc_id_limit(void)
{
    char text[32];
    sys_read_text("/proc/sys/kernel/pid_max", text, sizeof text);
    return text_field(text, 10) ?: PROC_ID_LIMIT;
}

bool proc_has_ended(int pid)
{
    struct thread_status status;
    thread_status_read(&status, pid);
    return !*status.text || (text_past(status.text, "\nState:\tZ") &&
                             thread_status_number(&status, "\nThreads:", 10) == 1);
}

static const char *skip_field(const char *line)
{
    while (*line && *line != ' ')
        line++;
    while (*line == ' ')
        line++;
    return line;
}

/* start-end permissions offset device inode path */
static void report_maps_line(int pid, const char *line)
{
    const char *permissions = skip_field(line);
    const char *offset = skip_field(permissions);
    const char *path = skip_field(skip_field(skip_field(offset)));
    if (!*offset || permissions[2] != 'x')
        return;
    struct wire_map map = {.pid = pid};
    map.start = text_number(&line, 16);
    line++;
    map.size = text_number(&line, 16) - map.start;
    map.offset = text_number(&offset, 16);
    files_report_map(&map, path);
}

static bool omits_maps;

void proc_omit_maps(void)
{
    omits_maps = true;
}

bool proc_report_maps(int pid, int tid)
{
    if (omits_maps)
        return true;
    struct path path;
    path_of_process(&path, tid, "/maps");
    long fd = sys_open_for_reading(path.text);
    if (fd < 0)
        return false;

    static char buffer[MAPS_BUFFER_SIZE];
    bool found = false;
    for (long kept = 0, size; (size = SYS(read, fd, buffer + kept, sizeof buffer - kept)) > 0;) {
        long line = 0;
        for (long at = kept; at < kept + size; at++) {
            if (buffer[at] == '\n') {
                buffer[at] = '\0';
                report_maps_line(pid, buffer + line);
                line = at + 1;
            }
        }
        kept += size - line;
        for (long at = 0; at < kept; at++)
            buffer[at] = buffer[line + at];
        found = true;
    }
    SYS(close, fd);
    return found;
}

static void read_name(int tid, char text[WIRE_NAME_SIZE + 1])
{
    struct path path;
    path_of_process(&path, tid, "/comm");
    size_t length = sys_read_text(path.text, text, WIRE_NAME_SIZE + 1);
    text[length ? length - 1 : 0] = '\0'; /* the newline */
}

void proc_report_name(int pid, int tid)
{
    struct wire_name name = {.pid = pid, .tid = tid};
    char text[WIRE_NAME_SIZE + 1];
    read_name(tid, text);
    memcpy(name.name, text, strlen(text));
    LINK_SEND(WIRE_NAME, &name);
}

void proc_report_process(int pid)
{
    int count;
    const int *tids = proc_list_threads(pid, &count);
    bool has_maps = false;
    for (int i = 0; i < count; i++) {
        proc_report_name(pid, tids[i]);
        has_maps = has_maps || proc_report_maps(pid, tids[i]);
    }
}

const int *proc_list_processes(void)
{
    static int *pids;
    if (!pids)
        pids = sys_allocate((PROC_ID_LIMIT + 1) * sizeof *pids);
    int count = list_ids("/proc", pids);
    pids[count > 0 ? count : 0] = 0;
    return pids;
}

void proc_report_all(void)
{
    for (const int *pid = proc_list_processes(); *pid; pid++)
        proc_report_process(*pid);
}

int proc_find(const char *name)
{
    for (const int *pid = proc_list_processes(); *pid; pid++) {
        char text[WIRE_NAME_SIZE + 1];
        read_name(*pid, text);
        if (text_equal(text, name) && !proc_has_ended(*pid))
            return *pid;
    }
    return 0;
}
