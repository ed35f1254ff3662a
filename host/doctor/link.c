#include "host/doctor/link.h"

#include <sys/stat.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/doctor/overheard.h"
#include "host/record/remote.h"
#include "host/record/upload.h"

enum {
    TRIAL_BYTES = 1000000,
    BYTES_A_CPU_SECOND = 2 * 1000 * 4, /* two events at 1 kHz, packed */
};

static void report_failed_start(struct checks *checks, const struct endpoint *endpoint,
                                const GError *error, const char *said)
{
    const char *destination = endpoint->destination;
    if (error->domain == REMOTE_UNREACHABLE || error->domain == G_SPAWN_ERROR) {
        g_autofree char *remedy = g_strdup_printf(
            "Get `%s %s true` to work. For a card, `micctrl --status` must say online, and "
            "`micctrl --sshkeys=USER` adds your keys",
            endpoint->rsh ? endpoint->rsh[0] : "ssh", destination);
        checks_add(checks, "link", CHECK_FAULT, remedy, "%s%s", error->message, said);
        return;
    }
    if (destination)
        checks_add(checks, "link", CHECK_OK, NULL, "a shell on %s answers", destination);
    g_autofree char *remedy = g_strdup_printf(
        "Put the agent for that machine, from %s, where it may run, and name it with --agent",
        endpoint->own_files);
    checks_add(checks, "agent", CHECK_FAULT, remedy, "%s%s", error->message, said);
}

struct target *link_check_start(struct checks *checks, const struct endpoint *endpoint,
                                const struct signals *signals)
{
    g_autoptr(GError) error = NULL;
    struct overheard overheard;
    int64_t start_us = g_get_monotonic_time();
    overheard_begin(&overheard);
    struct target *target = target_open(endpoint, signals, &error);
    g_autofree char *said = overheard_end(&overheard);
    if (!target) {
        report_failed_start(checks, endpoint, error, said);
        return NULL;
    }
    if (endpoint->destination)
        checks_add(checks, "link", CHECK_OK, NULL, "%s was ready after %s", endpoint->destination,
                   text_duration(1e3 * (double)(g_get_monotonic_time() - start_us)).chars);
    const struct wire_hello *hello = &target->session->hello;
    checks_add(checks, "agent", CHECK_OK, NULL, "it runs as uid %u on %s, under Linux %s for %s",
               hello->uid, hello->node, hello->release, hello->machine);
    return target;
}

/* Random, so that ssh's compression gains nothing. */
static GBytes *trial_bytes(void)
{
    uint32_t *words = g_malloc(TRIAL_BYTES);
    for (size_t i = 0; i < TRIAL_BYTES / sizeof *words; i++)
        words[i] = g_random_int();
    return g_bytes_new_take(words, TRIAL_BYTES);
}

static bool time_round_trip(struct target *target, double *bytes_a_second, GError **error)
{
    struct session *session = target->session;
    if (!upload_make_scratch(session, error))
        return false;
    g_autoptr(GBytes) sent = trial_bytes();
    g_autofree char *path = g_build_filename(session->scratch, "trial", NULL);
    int refusal = upload_bytes(session, S_IRUSR, path, sent);
    if (refusal)
        return error_fail(error, "cannot write %s: %s", path, g_strerror(refusal));

    int64_t start_us = g_get_monotonic_time();
    target_request_file(target, path);
    g_autoptr(GString) back = target_receive_file(target);
    *bytes_a_second = TRIAL_BYTES * 1e6 / (double)(g_get_monotonic_time() - start_us + 1);
    if (!back || back->len != TRIAL_BYTES ||
        memcmp(back->str, g_bytes_get_data(sent, NULL), TRIAL_BYTES) != 0)
        return error_fail(error, "a file did not come back as it was sent");
    return true;
}

void link_check_speed(struct checks *checks, struct target *target, unsigned cpu_count)
{
    g_autoptr(GError) error = NULL;
    double speed = 0, needed = (double)cpu_count * BYTES_A_CPU_SECOND;
    if (!time_round_trip(target, &speed, &error)) {
        checks_add(checks, "link-speed", CHECK_FAULT,
                   "Make room in the target's $TMPDIR or /tmp, and use a remote shell that passes "
                   "every byte unchanged, with no terminal",
                   "%s", error->message);
        return;
    }
    bool is_slow = speed < needed;
    checks_add(checks, "link-speed", is_slow ? CHECK_WARNING : CHECK_OK,
               is_slow
                   ? "Sample less often, with a larger -c or a smaller -F, or samples may be lost"
                   : NULL,
               "%s/s from the target; two events at 1 kHz on %u CPUs need %s/s",
               text_size(speed).chars, cpu_count, text_size(needed).chars);
}
