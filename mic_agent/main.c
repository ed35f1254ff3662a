/* The agent: does what the host asks until the host goes away. Usage: agent LINK_DESCRIPTOR */
#include <linux/poll.h>
#include <linux/prctl.h>
#include <linux/utsname.h>

#include "mic_agent/child.h"
#include "mic_agent/counters.h"
#include "mic_agent/files.h"
#include "mic_agent/link.h"
#include "mic_agent/recording.h"
#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

static void send_hello(void)
{
    struct wire_hello hello = {.cpu_signature = machine_cpuid(1).eax,
                               .uid = SYS(geteuid),
                               .filtered = SYS(prctl, PR_GET_SECCOMP) > 0};
    struct cpuid vendor = machine_cpuid(0);
    memcpy(hello.cpu_vendor, (uint32_t[]){vendor.ebx, vendor.edx, vendor.ecx},
           sizeof hello.cpu_vendor);

    struct new_utsname names = {0};
    SYS(uname, &names);
    memcpy(hello.node, names.nodename, sizeof names.nodename);
    memcpy(hello.release, names.release, sizeof names.release);
    memcpy(hello.machine, names.machine, sizeof names.machine);
    LINK_SEND(WIRE_HELLO, &hello);
}

static void obey(struct wire_header header, void *body, char **environment)
{
    struct wire_fetch *fetch = body;
    struct wire_counter *counter = body;
    struct wire_start *start = body;
    struct wire_number *signal = body;
    switch (header.type) {
    case WIRE_PROBE:
        link_send_number(WIRE_PROBED, counters_probe(body));
        break;
    case WIRE_FETCH:
        files_fetch(fetch->file, (char *)(fetch + 1));
        break;
    case WIRE_COUNTER:
        counters_plan(counter, (uint32_t *)(counter + 1),
                      (header.size - sizeof *counter) / sizeof(uint32_t));
        break;
    case WIRE_START:
        recording_start(start, (char *)(start + 1), header.size - sizeof *start, environment);
        break;
    case WIRE_SIGNAL:
        if (child_is_running())
            child_signal(signal->value);
        else
            recording_finish(0);
        break;
    default:
        break;
    }
}

static void serve_once(int child_signals, char **environment)
{
    /* A file's chunks go only into an empty queue, so samples never wait behind more than one. */
    if (files_is_sending() && !link_backlog())
        files_send_chunk();
    link_flush();

    enum { LINK, CHILD, RINGS, COUNT };
    short link_events = link_backlog() || files_is_sending() ? POLLIN | POLLOUT : POLLIN;
    struct pollfd ready[COUNT] = {[LINK] = {.fd = link_fd(), .events = link_events},
                                  [CHILD] = {.fd = child_signals, .events = POLLIN},
                                  [RINGS] = {.fd = recording_fd(), .events = POLLIN}};
    SYS(poll, ready, COUNT, recording_timeout_ms());

    int wait_status = 0;
    if (ready[CHILD].revents && child_reap(&wait_status))
        recording_finish(wait_status);
    recording_advance(ready[RINGS].revents);

    struct wire_header header;
    if (ready[LINK].revents & ~POLLOUT)
        for (void *body; (body = link_receive(&header));)
            obey(header, body, environment);
}

int main(int argc, char **argv, char **environment)
{
    const char *argument = argc == 2 ? argv[1] : "";
    int fd = text_number(&argument, 10);
    if (argc != 2 || *argument) {
        static const char usage[] = "This is micprof's agent. `micprof record` starts it.\n";
        SYS(write, 2, usage, sizeof usage - 1);
        return 2;
    }

    int child_signals = child_take_signals();
    link_open(fd);
    send_hello();
    while (link_is_up())
        serve_once(child_signals, environment);
    recording_finish(0);
    child_end();
    return 0;
}
