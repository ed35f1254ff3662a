#include "mic_agent/thread_status.h"

#include <asm/signal.h>

#include "mic_agent/text.h"

enum { LIBC_SIGNAL = 33, QUEUE_ROOM = 1024, CPU_FIELD = 39 };

void thread_status_read(struct thread_status *status, int tid)
{
    struct path path;
    path_of_process(&path, tid, "/status");
    sys_read_text(path.text, status->text, sizeof status->text);
}

uint64_t thread_status_number(const struct thread_status *status, const char *label, unsigned base)
{
    return text_field(text_past(status->text, label), base);
}

int thread_status_cpu(int tid)
{
    struct path path;
    path_of_process(&path, tid, "/stat");
    char line[1024];
    sys_read_text(path.text, line, sizeof line);

    /* The second field is the thread's name in brackets, which may hold anything. */
    const char *cpu = NULL;
    int field = 0;
    for (const char *at = line; *at; at++) {
        field = *at == ')' ? 2 : field + (*at == ' ');
        cpu = field == CPU_FIELD - 1 ? at + 1 : cpu;
    }
    return text_field(cpu, 10);
}

bool thread_status_is_asleep(const struct thread_status *status)
{
    return !text_past(status->text, "\nState:\tR") && !text_past(status->text, "\nState:\tt");
}

/* With a full queue the kernel would send SIGIO in place of a real-time signal. */
static bool has_room_in_queue(const struct thread_status *status)
{
    const char *usage = text_past(status->text, "\nSigQ:");
    return usage && 2 * text_field(usage, 10) + QUEUE_ROOM <= text_field(text_past(usage, "/"), 10);
}

int thread_status_harmless_signal(const struct thread_status *status)
{
    uint64_t blocked = thread_status_number(status, "\nSigBlk:", 16);
    uint64_t caught = thread_status_number(status, "\nSigCgt:", 16);
    if (!((blocked | caught) & SIGNAL_BIT(SIGURG)))
        return SIGURG;
    if (!((blocked | caught) & SIGNAL_BIT(SIGWINCH)))
        return SIGWINCH;

    /* Once there are threads, the C library keeps a signal for itself. Programs cannot block it,
     * and its handler passes over what other senders send. */
    bool has_own = caught & ~blocked & SIGNAL_BIT(LIBC_SIGNAL);
    return has_own && has_room_in_queue(status) ? LIBC_SIGNAL : 0;
}
