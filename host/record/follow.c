#include "host/record/follow.h"

#include "host/base/error.h"

/* When to give up on a remote target that has been told to stop. */
enum { INSIST_AFTER_US = 3000000, SILENCE_US = 10000000, CHECK_MS = 500 };

struct follower {
    struct parties parties;
    int64_t stopped_us; /* when the first signal came that should end the run, or 0 */
    bool has_hinted;
};

static bool take(const struct parties *parties, struct message *message)
{
    struct wire_offloaded process;
    if (message->type == WIRE_STREAM || message->type == WIRE_TAKEN)
        return parties->relay && relay_receive(parties->relay, message);
    if (message->type != WIRE_OFFLOADED)
        return recorder_take(parties->recorder, message);
    if (!parties->offloader || !cursor_copy(&message->body, &process, sizeof process))
        return false;
    offloader_judge(parties->offloader, parties->session, &process);
    return true;
}

static void consume_offloader(const struct parties *parties)
{
    struct offloader *offloader = parties->offloader;
    offloader_consume(offloader);
    if (!offloader->has_ended)
        return;
    recorder_set_wait_status(parties->recorder, offloader->wait_status);
    if (!offloader->card_processes)
        recorder_notice(parties->recorder,
                        "The program started no process on this card: it offloads nothing, went to "
                        "another card, or fell back to the host (OFFLOAD_REPORT=2 tells).");
    SESSION_SEND(parties->session, WIRE_SIGNAL, &(struct wire_number){SIGTERM});
}

static bool is_offloading(const struct parties *parties)
{
    return parties->offloader && !parties->offloader->has_ended;
}

static bool give_up(struct session *session, GError **error)
{
    session->channel->is_interrupted = true;
    return error_fail(error, "gave up waiting for %s", session->destination);
}

static bool pass_signal(struct follower *follower, int signal, GError **error)
{
    const struct parties *parties = &follower->parties;
    bool is_for_host = is_offloading(parties);
    SESSION_SEND(is_for_host ? parties->offloader->host->session : parties->session, WIRE_SIGNAL,
                 &(struct wire_number){signal});
    if (!parties->session->destination || signal == SIGUSR1 || signal == SIGUSR2)
        return true;
    follower->stopped_us = follower->stopped_us ?: g_get_monotonic_time();
    return is_for_host || !follower->has_hinted || give_up(parties->session, error);
}

static bool check_patience(struct follower *follower, GError **error)
{
    const struct parties *parties = &follower->parties;
    int64_t now = g_get_monotonic_time();
    if (!follower->stopped_us || is_offloading(parties))
        return true;
    if (!follower->has_hinted && now - follower->stopped_us > INSIST_AFTER_US) {
        follower->has_hinted = true;
        parties->observer->noted(
            "still waiting for the target; another Ctrl-C gives up, and keeps what has arrived",
            parties->observer->context);
    }
    return now - MAX(follower->stopped_us, parties->session->channel->heard_us) < SILENCE_US ||
           give_up(parties->session, error);
}

static bool serve_once(struct follower *follower, GError **error)
{
    const struct parties *parties = &follower->parties;
    struct channel *link = parties->session->channel;
    struct channel *host =
        is_offloading(parties) ? parties->offloader->host->session->channel : NULL;
    enum { SIGNALS, LINK, HOST = LINK + CHANNEL_WATCHED, RELAY = HOST + CHANNEL_WATCHED };
    struct pollfd ready[RELAY + RELAY_WATCHED] = {{link->signals->fd, POLLIN, 0}};
    for (size_t i = LINK; i < G_N_ELEMENTS(ready); i++)
        ready[i].fd = -1;
    channel_watch(link, ready + LINK);
    if (host)
        channel_watch(host, ready + HOST);
    if (parties->relay)
        relay_watch(parties->relay, ready + RELAY);
    poll(ready, G_N_ELEMENTS(ready), follower->stopped_us ? CHECK_MS : -1);

    if (parties->relay)
        relay_serve(parties->relay, ready + RELAY);
    int signal = ready[SIGNALS].revents ? signals_next(link->signals) : 0;
    return (!signal || pass_signal(follower, signal, error)) &&
           (!host || channel_serve(host, ready + HOST, error)) &&
           channel_serve(link, ready + LINK, error) && check_patience(follower, error);
}

bool follow(const struct parties *parties, GError **error)
{
    struct follower follower = {*parties};
    do {
        struct message message;
        while (!recorder_is_finished(parties->recorder) && session_take(parties->session, &message))
            if (!take(parties, &message))
                return session_fail_nonsense(error);
        if (is_offloading(parties))
            consume_offloader(parties);
        parties->observer->advanced(recorder_progress(parties->recorder),
                                    parties->observer->context);
        if (recorder_is_finished(parties->recorder))
            return true;
    } while (serve_once(&follower, error));
    return false;
}
