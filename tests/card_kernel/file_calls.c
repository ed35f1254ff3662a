/* System calls on paths, descriptors and memory. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/card_kernel/calls.h"
#include "tests/card_kernel/files.h"
#include "tests/card_kernel/link.h"
#include "tests/card_kernel/polling.h"
#include "tests/card_kernel/rings.h"

static long duplicate(const struct descriptor *descriptor, bool closes_on_exec, int least)
{
    if (descriptor->type != DESCRIPTOR_REAL)
        card_fail("duplicating a scripted descriptor is not scripted");
    return descriptors_add_real(fcntl(descriptor->real, F_DUPFD, STDERR_FILENO + 1), closes_on_exec,
                                least);
}

/* Real standard error is kept for card_fail. */
static long duplicate_onto(const struct descriptor *descriptor, struct call call)
{
    if (call.a == call.b)
        return call.b;
    struct descriptor *target = descriptors_find((int)call.b);
    if (target && target->type == DESCRIPTOR_REAL && target->real == STDERR_FILENO)
        target->real = -1;
    descriptors_close((int)call.b);
    return duplicate(descriptor, false, (int)call.b);
}

static long control(struct descriptor *descriptor, struct call call)
{
    switch (call.b) {
    case F_GETFD:
        return descriptor->closes_on_exec;
    case F_SETFD:
        descriptor->closes_on_exec = call.c & FD_CLOEXEC;
        return 0;
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return duplicate(descriptor, call.b == F_DUPFD_CLOEXEC, (int)call.c);
    case F_GETFL:
    case F_SETFL:
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
        if (descriptor->type != DESCRIPTOR_REAL)
            break;
        call.a = descriptor->real;
        return calls_pass_on(call);
    default:
        break;
    }
    card_fail("Linux 2.6.38 lacks fcntl %ld, or it is not scripted", call.b);
}

static long on_real(struct descriptor *descriptor, struct call call)
{
    if (call.number == SYS_write)
        return link_write(descriptor, (const void *)call.b, call.c);
    unsigned request = call.b;
    if (call.number == SYS_ioctl && request != TCGETS && request != TCSETS && request != TIOCGPTN &&
        request != TIOCSPTLCK && request != TIOCGWINSZ && request != TIOCSWINSZ &&
        request != FIONREAD)
        card_fail("Linux 2.6.38 lacks ioctl %#x, or it is not scripted", request);
    if (call.number == SYS_lseek && call.c > SEEK_END)
        card_fail("Linux 2.6.38 cannot seek to data or holes");
    call.a = descriptor->real;
    long result = calls_pass_on(call);
    if (call.number == SYS_read && result > 0 && lseek(descriptor->real, 0, SEEK_CUR) > 0)
        card.figures.file_bytes += result;
    return result;
}

static long on_node(struct open_node *node, struct call call)
{
    switch (call.number) {
    case SYS_read:
        return files_read(node, (void *)call.b, call.c);
    case SYS_getdents64:
        return files_list(node, (void *)call.b, call.c);
    case SYS_lseek:
        return files_seek(node, call.b, (int)call.c);
    case SYS_fstat:
        return files_fstat(node, (struct stat *)call.b);
    default:
        return CALL_UNKNOWN;
    }
}

static long on_descriptor(struct call call)
{
    struct descriptor *descriptor = descriptors_find((int)call.a);
    if (!descriptor)
        return -EBADF;
    if (call.number == SYS_fcntl)
        return control(descriptor, call);
    if (call.number == SYS_dup2)
        return duplicate_onto(descriptor, call);
    if (descriptor->type == DESCRIPTOR_REAL)
        return on_real(descriptor, call);
    if (descriptor->type == DESCRIPTOR_NODE)
        return on_node(descriptor->node, call);
    if (descriptor->type == DESCRIPTOR_EVENT && call.number == SYS_read)
        return events_read(descriptor->event, (void *)call.b, call.c);
    if (descriptor->type == DESCRIPTOR_EVENT && call.number == SYS_ioctl)
        return events_ioctl(descriptor->event, call.b, call.c);
    return CALL_UNKNOWN;
}

static long map(struct call call)
{
    calls_check_flags(call, call.d,
                      MAP_SHARED | MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS | MAP_32BIT |
                          MAP_GROWSDOWN | MAP_LOCKED | MAP_NORESERVE | MAP_POPULATE | MAP_NONBLOCK |
                          MAP_STACK | MAP_HUGETLB);
    if (call.d & MAP_ANONYMOUS)
        return calls_pass_on(call);
    struct event *event = descriptors_event((int)call.e);
    if (!event)
        return descriptors_find((int)call.e) ? CALL_UNKNOWN : -EBADF;
    return rings_map(event, call.b, (int)call.c, (int)call.d, call.f);
}

static long make_pipe(struct call call)
{
    calls_check_flags(call, call.b, O_CLOEXEC | O_NONBLOCK);
    int real[2], *ends = (int *)call.a;
    long first = descriptors_next(0);
    if (first < 0 || descriptors_next((int)first + 1) < 0)
        return -EMFILE;
    if (pipe2(real, (int)call.b) < 0)
        return -errno;
    for (int i = 0; i < 2; i++)
        ends[i] = (int)descriptors_add_real(real[i], call.b & O_CLOEXEC, 0);
    return 0;
}

long calls_on_files(struct call call)
{
    const char *path = (const char *)call.a;
    switch (call.number) {
    case SYS_read:
    case SYS_write:
    case SYS_ioctl:
    case SYS_fcntl:
    case SYS_lseek:
    case SYS_fstat:
    case SYS_getdents64:
    case SYS_utimensat:
    case SYS_dup2:
        return on_descriptor(call);
    case SYS_open:
        return files_open(path, (int)call.b, (int)call.c);
    case SYS_stat:
        return files_stat(path, (struct stat *)call.b);
    case SYS_access:
        return files_access(path, (int)call.b);
    case SYS_readlink:
        return files_readlink(path, (char *)call.b, call.c);
    case SYS_chdir:
    case SYS_getcwd:
    case SYS_mkdir:
    case SYS_rmdir:
    case SYS_unlink:
        return calls_pass_on(call);
    case SYS_close:
        return descriptors_close((int)call.a);
    case SYS_pipe2:
        return make_pipe(call);
    case SYS_signalfd4:
        calls_check_flags(call, call.d, SFD_CLOEXEC | SFD_NONBLOCK);
        return descriptors_add_real(calls_pass_on(call), call.d & SFD_CLOEXEC, 0);
    case SYS_mmap:
        return map(call);
    case SYS_munmap:
        return rings_unmap((void *)call.a, call.b) ? 0 : calls_pass_on(call);
    case SYS_perf_event_open:
        return events_open((void *)call.a, (int)call.b, (int)call.c, (int)call.d, call.e);
    case SYS_poll:
        return polling_poll((struct pollfd *)call.a, call.b, (int)call.c);
    case SYS_epoll_create1:
        return polling_create((int)call.a);
    case SYS_epoll_ctl:
        return polling_control((int)call.a, (int)call.b, (int)call.c, (const void *)call.d);
    case SYS_epoll_wait:
        return polling_wait((int)call.a, (void *)call.b, (int)call.c, (int)call.d);
    default:
        return CALL_UNKNOWN;
    }
}
