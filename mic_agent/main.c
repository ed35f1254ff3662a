/* The agent: does what the host asks until the host goes away.
 *
 *   agent INPUT OUTPUT     the descriptors of the link
 *   agent - JOURNAL        far from the host, with the link on standard input and output
 *   agent tidy JOURNAL     after that one was killed
 *   agent orphans PARENT   after a local one was killed, whose descendants went to the host */
#include <asm/stat.h>
#include <linux/prctl.h>
#include <linux/resource.h>
#include <linux/utsname.h>

#include "mic_agent/child.h"
#include "mic_agent/copies.h"
#include "mic_agent/counters.h"
#include "mic_agent/files.h"
#include "mic_agent/journal.h"
#include "mic_agent/link.h"
#include "mic_agent/modelling.h"
#include "mic_agent/offspring.h"
#include "mic_agent/proc.h"
#include "mic_agent/recording.h"
#include "mic_agent/runtime.h"
#include "mic_agent/streams.h"
#include "mic_agent/text.h"
#include "mic_agent/tracers.h"

static uint64_t hard_limit(int resource)
{
    struct rlimit limit = {0};
    SYS(getrlimit, resource, &limit);
    return limit.rlim_max;
}

static void send_hello(void)
{
    struct wire_hello hello = {.cpu_signature = machine_cpuid(1).eax,
                               .uid = SYS(geteuid),
                               .filtered = SYS(prctl, PR_GET_SECCOMP) > 0,
                               .pid = SYS(getpid),
                               .descriptor_limit = hard_limit(RLIMIT_NOFILE),
                               .locked_limit = hard_limit(RLIMIT_MEMLOCK)};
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

static int mode_of(const char *path)
{
    struct stat status = {0};
    return SYS(stat, path, &status) ?: status.st_mode;
}

static int answer(struct wire_header header, const void *body)
{
    const struct wire_number *mode = body;
    switch (header.type) {
    case WIRE_PROBE:
        return counters_probe(body);
    case WIRE_ACCESS:
        return -SYS(access, body, 0);
    case WIRE_MODE:
        return mode_of(body);
    case WIRE_FIND:
        return proc_find(body);
    case WIRE_CREATE:
        return copies_create(mode->value, (const char *)(mode + 1));
    case WIRE_CLOSE:
        return copies_close();
    case WIRE_MODEL:
        return modelling_prepare(body, (const char *)body + sizeof(struct model_settings));
    case WIRE_TIDY:
        return copies_remove();
    default:
        return ENOSYS;
    }
}

static void obey(struct wire_header header, void *body, char **environment)
{
    struct wire_fetch *fetch = body;
    struct wire_counter *counter = body;
    struct wire_command *command = body;
    struct wire_number *number = body;
    switch (header.type) {
    case WIRE_APPEND:
        copies_append(body, header.size);
        break;
    case WIRE_FETCH:
        files_fetch(fetch, (char *)(fetch + 1));
        break;
    case WIRE_CHUNK_TAKEN:
        files_note_taken();
        break;
    case WIRE_RETURNED:
        files_note_returned();
        break;
    case WIRE_COUNTER:
        counters_plan(counter, (int32_t *)(counter + 1),
                      (header.size - sizeof *counter) / sizeof(int32_t));
        break;
    case WIRE_COMMAND:
        child_prepare(command, (char *)(command + 1), header.size - sizeof *command);
        break;
    case WIRE_START:
        recording_start(body, environment);
        break;
    case WIRE_SIGNAL:
        if (child_is_running())
            child_signal(number->value);
        else
            recording_finish(0);
        break;
    case WIRE_VERDICT:
        recording_judge(body);
        break;
    case WIRE_REHEARSE:
        tracers_rehearse(number->value);
        break;
    case WIRE_VISIT:
        tracers_visit(body);
        break;
    case WIRE_STREAM:
        streams_take_input(number + 1, header.size - sizeof *number);
        break;
    case WIRE_TAKEN:
        streams_note_taken(body);
        break;
    default:
        link_send_number(WIRE_ANSWER, answer(header, body));
    }
}

static void serve_once(int child_signals, char **environment)
{
    /* A file's chunks go only into an empty queue, so samples never wait behind many. */
    if (files_may_send() && !link_backlog())
        files_send_chunk();
    link_flush();

    enum { CHILD, RINGS, LINK, STREAMS = LINK + LINK_WATCHED, COUNT = STREAMS + STREAM_COUNT };
    struct pollfd ready[COUNT] = {[CHILD] = {.fd = child_signals, .events = POLLIN},
                                  [RINGS] = {.fd = recording_fd(), .events = POLLIN}};
    link_watch(ready + LINK, files_may_send());
    bool has_output = ready[LINK + 1].fd >= 0;
    if (link_is_up() && !has_output && recording_rest((int[]){child_signals, ready[LINK].fd}))
        return;
    streams_watch(ready + STREAMS);
    if (link_is_up())
        SYS(poll, ready, COUNT, recording_timeout_ms());

    streams_serve(ready + STREAMS);
    int wait_status = 0;
    if (ready[CHILD].revents && child_reap(&wait_status))
        recording_finish(wait_status);
    recording_advance(ready[RINGS].revents);

    struct wire_header header;
    if (ready[LINK].revents)
        for (void *body; (body = link_receive(&header));)
            obey(header, body, environment);
}

static void serve(int from_host, int to_host, char **environment)
{
    int child_signals = child_take_signals();
    link_open(from_host, to_host);
    send_hello();
    while (link_is_up())
        serve_once(child_signals, environment);
    recording_finish(0);
    child_end();
    copies_remove();
}

static void tidy(void)
{
    int session;
    if (journal_read(JOURNAL_SESSION, &session, sizeof session))
        offspring_end(0, session);
    copies_recall();
    copies_remove();
}

/* -1 for anything else. */
static int number_of(const char *word)
{
    const char *end = word;
    int number = text_number(&end, 10);
    return *word && !*end ? number : -1;
}

int main(int argc, char **argv, char **environment)
{
    const char *mode = argc == 3 ? argv[1] : "";
    if (number_of(mode) >= 0 && number_of(argv[2]) >= 0) {
        serve(number_of(mode), number_of(argv[2]), environment);
    } else if (text_equal(mode, "-")) {
        journal_open(argv[2]);
        streams_relay();
        serve(0, 1, environment);
    } else if (text_equal(mode, "tidy")) {
        journal_open(argv[2]);
        tidy();
    } else if (text_equal(mode, "orphans") && number_of(argv[2]) == SYS(getppid)) {
        offspring_end(number_of(argv[2]), 0);
    } else {
        static const char usage[] = "This is micprof's agent. `micprof record` starts it.\n";
        SYS(write, 2, usage, sizeof usage - 1);
        return 2;
    }
    return 0;
}
