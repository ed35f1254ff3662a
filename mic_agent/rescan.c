#include "mic_agent/rescan.h"

#include "mic_agent/followed.h"
#include "mic_agent/link.h"
#include "mic_agent/pack.h"
#include "mic_agent/proc.h"
#include "mic_agent/sys.h"

/* It rises, so that a day of overload stays within the host's limit on mappings and names. */
static uint64_t rest_to_work_ratio = 50;

static bool includes_all;
static uint64_t requested_time, due_ns;

void rescan_include_all(void)
{
    includes_all = true;
}

void rescan_request(uint64_t time)
{
    requested_time = time > requested_time ? time : requested_time;
}

static bool is_sampled(int pid)
{
    while (pid && !followed_has(pid))
        pid = proc_family_of(pid).parent_pid;
    return pid;
}

void rescan_if_due(void)
{
    uint64_t before = requested_time ? sys_now_ns() : 0;
    if (!requested_time || before < due_ns)
        return;
    pack_keep_order_at(requested_time);
    LINK_SEND(WIRE_RESCAN, &(struct wire_rescan){requested_time});
    requested_time = 0;
    for (const int *pid = proc_list_processes(); *pid; pid++)
        if (includes_all || is_sampled(*pid))
            proc_report_process(*pid);
    uint64_t after = sys_now_ns();
    due_ns = after + (after - before) * rest_to_work_ratio++;
}
