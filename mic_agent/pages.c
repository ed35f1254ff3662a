#include "mic_agent/pages.h"

#include "mic_agent/text.h"
#include "mic_agent/thread_status.h"

enum { LINE_LIMIT = 64 };

struct search {
    uint64_t address;
    bool is_inside;
    struct wire_burst *burst;
};

static uint64_t field(const char *line, const char *label)
{
    return text_field(text_after(line, label), 10);
}

/* False once the address has been passed. A mapping opens with "start-end". */
static bool take_line(struct search *search, const char *line)
{
    const char *cursor = line;
    uint64_t start = text_number(&cursor, 16);
    if (*cursor++ == '-') {
        search->is_inside = search->address < text_number(&cursor, 16);
        return start <= search->address;
    }
    if (search->is_inside) {
        /* Rss has transparent huge pages in it, but not those of hugetlbfs. */
        uint64_t reserved = field(line, "Shared_Hugetlb:") + field(line, "Private_Hugetlb:");
        search->burst->mapped_kb += field(line, "Rss:") + reserved;
        search->burst->huge_kb += field(line, "AnonHugePages:") + field(line, "ShmemPmdMapped:") +
                                  field(line, "FilePmdMapped:") + reserved;
    }
    return true;
}

void pages_look_up(const struct wire_visit *visit, struct wire_burst *burst)
{
    struct thread_status status;
    thread_status_read(&status, visit->pid);
    uint64_t resident_kb = thread_status_number(&status, "\nVmRSS:", 10);
    if (resident_kb > visit->resident_limit_kb)
        return;
    burst->resident_kb = resident_kb;

    struct path path;
    path_of_process(&path, visit->pid, "/smaps");
    long fd = sys_open_for_reading(path.text);
    struct search search = {.address = visit->data_address, .burst = burst};
    char chunk[1024], line[LINE_LIMIT];
    size_t length = 0;
    bool goes_on = true;
    for (long size; goes_on && (size = SYS(read, fd, chunk, sizeof chunk)) > 0;) {
        for (long at = 0; goes_on && at < size; at++) {
            if (chunk[at] == '\n') {
                line[length] = '\0';
                length = 0;
                goes_on = take_line(&search, line);
            } else if (length < LINE_LIMIT - 1) {
                line[length++] = chunk[at];
            }
        }
    }
    SYS(close, fd);
}
