#include "mic_agent/modelling.h"

#include <asm/stat.h>
#include <linux/elf.h>
#include <linux/eventpoll.h>
#include <linux/mman.h>
#include <linux/resource.h>
#include <linux/stat.h>

#include "mic_agent/files.h"
#include "mic_agent/link.h"
#include "mic_agent/model/messages.h"
#include "mic_agent/pack.h"
#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

/* The kernel's headers leave these to the C library. */
enum { LOCAL_SOCKET = 1, DATAGRAMS_IN_ORDER = 5, NO_WAIT = 0x40, MAY_EXECUTE = 1 };

enum {
    BACKLOG_LIMIT = 4 << 20, /* beyond it, the model waits for the host */
    RELAY_LIMIT = 1024,      /* datagrams at a time, which is more than the socket holds */
    HELD_FILE_LIMIT = 512,
};

/* Valgrind sets the main thread's whole stack aside. */
static const uint64_t LARGEST_STACK = 16ULL << 30;

static struct path tool_path;
static struct model_session *session;
static int session_fd, sockets[2];

int modelling_prepare(const struct model_settings *settings, const char *tool)
{
    path_add(&tool_path, tool);
    long result = SYS(access, tool, MAY_EXECUTE);
    if (result >= 0)
        result = SYS(socketpair, LOCAL_SOCKET, DATAGRAMS_IN_ORDER, 0, sockets);
    if (result >= 0)
        result = session_fd = SYS(memfd_create, "micprof", 0);
    if (result >= 0)
        result = SYS(ftruncate, session_fd, SYS_PAGE_SIZE);
    if (result >= 0)
        result = SYS(mmap, 0, SYS_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, session_fd);
    if (result < 0)
        return (int)-result;
    SYS(fcntl, sockets[0], F_SETFD, FD_CLOEXEC);
    session = (struct model_session *)result;
    *session = (struct model_session){*settings, MODEL_START_NS};
    return 0;
}

bool modelling_is_on(void)
{
    return session;
}

/* Valgrind would report it too, but only after the recording has begun. */
static long check_interpreter(const char *script)
{
    char line[256]; /* as much as the kernel reads */
    sys_read_text(script, line, sizeof line);
    if (!text_after(line, "#!"))
        return 0;
    char *name = line + 2;
    while (*name == ' ' || *name == '\t')
        name++;
    char *end = name;
    while (*end && *end != ' ' && *end != '\t' && *end != '\n')
        end++;
    *end = '\0';
    return SYS(access, name, MAY_EXECUTE);
}

static long check_program(const char *file)
{
    struct stat status = {0};
    long error = SYS(stat, file, &status) ?: SYS(access, file, MAY_EXECUTE);
    if (error || !S_ISREG(status.st_mode))
        return error ?: -EACCES;
    if (status.st_mode & (S_ISUID | S_ISGID))
        return -EPERM;
    Elf64_Ehdr header = {0};
    sys_read_text(file, (char *)&header, sizeof header);
    return text_after((char *)header.e_ident, ELFMAG) && header.e_machine != EM_X86_64 ? -ENOEXEC
                                                                                       : 0;
}

long modelling_exec(const char *file, char **argv, char **environment)
{
    long error = check_program(file) ?: check_interpreter(file);
    if (error)
        return error;

    struct rlimit limit = {0};
    SYS(getrlimit, RLIMIT_STACK, &limit);
    struct path stack = {0}, threads = {0}, own = {0};
    path_add(&stack, "--main-stacksize=");
    path_add_number(&stack, limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK, 10);
    path_add(&threads, "--max-threads=");
    path_add_number(&threads, MODEL_THREAD_LIMIT + 2,
                    10); /* the model is to meet its limit first */
    path_add(&own, MODEL_OPTION);
    path_add_number(&own, sockets[1], 10);
    path_add(&own, ",");
    path_add_number(&own, session_fd, 10);
    path_add(&own, ",");
    path_add(&own, argv[0]);

    const char *first[] = {tool_path.text,
                           "--command-line-only=yes",
                           "--tool=micprof",
                           "--quiet",
                           "--trace-children=yes",
                           "--vgdb=no",
                           "--sanity-level=0",
                           "--valgrind-stacksize=262144", /* it fills each thread's */
                           "--sigill-diagnostics=no",
                           stack.text,
                           threads.text,
                           own.text,
                           "--",
                           file};
    size_t count = 0;
    while (argv[count])
        count++;
    char *words = sys_allocate(sizeof first + count * sizeof *argv);
    memcpy(words, first, sizeof first);
    memcpy(words + sizeof first, argv + 1, count * sizeof *argv);
    return SYS(execve, tool_path.text, words, environment);
}

void modelling_start(int epoll_fd)
{
    files_set_descriptors(HELD_FILE_LIMIT);

    /* Edges, since what the link cannot take is left there until the next round. */
    struct epoll_event interest = {.events = EPOLLIN | EPOLLET};
    SYS(epoll_ctl, epoll_fd, EPOLL_CTL_ADD, sockets[0], &interest);
}

static void relay_samples(const struct model_samples *batch, size_t size)
{
    struct ring ring = {.data = (const uint8_t *)batch->samples,
                        .mask = UINT64_MAX,
                        .horizon = size - sizeof *batch,
                        .cpu = (int)batch->cpu};
    pack_samples(&ring, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID);
}

static void relay_message(struct wire_header *header)
{
    void *body = header + 1;
    if (header->type == WIRE_MAP || header->type == WIRE_FORK || header->type == WIRE_NAME)
        pack_keep_order_at(*(uint64_t *)body);
    if (header->type == WIRE_SAMPLES)
        relay_samples(body, header->size);
    else if (header->type == WIRE_MAP)
        files_report_map(body, (char *)body + sizeof(struct wire_map));
    else
        link_send(header->type, body, header->size, "");
}

uint64_t modelling_relay(bool is_last)
{
    static uint64_t datagram[MODEL_DATAGRAM_LIMIT / sizeof(uint64_t)];
    uint64_t elapsed_ns = session->latest_ns - MODEL_START_NS;
    for (int i = 0; i < RELAY_LIMIT && (is_last || link_backlog() < BACKLOG_LIMIT); i++) {
        long size = SYS(recvfrom, sockets[0], datagram, sizeof datagram, NO_WAIT);
        if (size <= 0)
            break;
        for (char *at = (char *)datagram; at < (char *)datagram + size;) {
            struct wire_header *header = (struct wire_header *)at;
            relay_message(header);
            at += model_message_size(header->size);
        }
    }
    if (is_last) /* processes that outlive the command must not wait for the agent */
        SYS(close, sockets[0]);
    return elapsed_ns;
}
