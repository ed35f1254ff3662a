#include "host/record/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/error.h"

/* The far end may need a few seconds to stop its command. */
enum { READ_SIZE = 256 << 10, CLOSING_MS = 10000, CLOSING_STEP_MS = 2 };

static struct channel *channel_new(const char *name, const struct signals *signals, int *far_end)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return NULL;
    *far_end = ends[1];
    struct channel *channel = g_new(struct channel, 1);
    *channel = (struct channel){.signals = signals,
                                .name = g_strdup(name),
                                .inbox = g_byte_array_sized_new(READ_SIZE),
                                .fd = ends[0],
                                .input = ends[0],
                                .complaints = -1,
                                .outbox = g_byte_array_new()};
    return channel;
}

/* Not posix_spawn, which leaves glibc's two private signals ignored in the child. */
static pid_t start_agent(const char *agent, int input, int output, const struct signals *signals)
{
    g_autofree char *input_word = g_strdup_printf("%d", input);
    g_autofree char *output_word = g_strdup_printf("%d", output);
    pid_t child = fork();
    if (child != 0)
        return child;
    fcntl(input, F_SETFD, 0);
    fcntl(output, F_SETFD, 0);
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
    execl(agent, agent, input_word, output_word, NULL);
    _exit(127);
}

struct channel *channel_to_agent(const char *agent, const struct signals *signals, GError **error)
{
    int far_end = -1;
    AUTO(channel) *channel = access(agent, X_OK) ? NULL : channel_new(NULL, signals, &far_end);
    int pipe_ends[2];
    bool has_pipe = channel && pipe2(pipe_ends, O_CLOEXEC) == 0;
    if (has_pipe) {
        channel->input = pipe_ends[0];
        fcntl(channel->input, F_SETPIPE_SZ, READ_SIZE);
        channel->child = start_agent(agent, far_end, pipe_ends[1], signals);
    }
    bool started = (has_pipe && channel->child > 0) ||
                   error_fail(error, "cannot start the agent %s: %s", agent, g_strerror(errno));
    if (has_pipe)
        close(pipe_ends[1]);
    if (channel)
        close(far_end);
    return started ? g_steal_pointer(&channel) : NULL;
}

static void prepare_shell(G_GNUC_UNUSED void *context)
{
    signals_shield_child();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

struct channel *channel_to_shell(char *const *words, const char *destination,
                                 const struct signals *signals, GError **error)
{
    int far_end;
    AUTO(channel) *channel = channel_new(destination, signals, &far_end);
    if (!channel) {
        error_fail(error, "cannot make a socket: %s", g_strerror(errno));
        return NULL;
    }

    /* Given micprof's own standard error, ssh would make it non-blocking for everyone. */
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)words, NULL,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_shell,
        NULL, far_end, far_end, -1, NULL, NULL, 0, &channel->child, NULL, NULL,
        &channel->complaints, error);
    close(far_end);
    return started ? g_steal_pointer(&channel) : NULL;
}

static void pass_on_complaints(struct channel *channel)
{
    char text[PIPE_BUF];
    ssize_t size = read(channel->complaints, text, sizeof text);
    if (size <= 0 || write(STDERR_FILENO, text, size) < 0) {
        close(channel->complaints);
        channel->complaints = -1;
    }
}

static int close_shell(struct channel *channel)
{
    int status = 0;
    shutdown(channel->fd, SHUT_WR);
    int64_t deadline_us =
        g_get_monotonic_time() + (channel->is_interrupted ? 0 : CLOSING_MS * 1000);
    struct pollfd ready[] = {{channel->fd, POLLIN, 0}, {channel->complaints, POLLIN, 0}};
    for (bool has_ended = false;;) {
        has_ended = has_ended || waitpid(channel->child, &status, WNOHANG) != 0;
        if (poll(ready, G_N_ELEMENTS(ready), has_ended ? 0 : CLOSING_STEP_MS) == 0 && has_ended)
            break;
        char unwanted[PIPE_BUF];
        if (ready[0].revents && read(channel->fd, unwanted, sizeof unwanted) <= 0)
            ready[0].fd = -1;
        if (ready[1].revents)
            pass_on_complaints(channel);
        ready[1].fd = channel->complaints;
        if (g_get_monotonic_time() > deadline_us) {
            if (!has_ended && kill(channel->child, SIGKILL) == 0)
                waitpid(channel->child, &status, 0);
            break;
        }
    }
    return status;
}

int channel_close(struct channel *channel)
{
    int status = channel->child > 0 && channel->name ? close_shell(channel) : 0;
    if (channel->input != channel->fd)
        close(channel->input);
    if (channel->fd >= 0)
        close(channel->fd);
    if (channel->child > 0 && !channel->name)
        waitpid(channel->child, &status, 0);
    channel->child = channel->fd = channel->input = -1;
    return status;
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    channel_close(channel);
    if (channel->complaints >= 0)
        close(channel->complaints);
    g_byte_array_unref(channel->inbox);
    g_byte_array_unref(channel->outbox);
    g_free(channel->name);
    g_free(channel);
}

static void flush(struct channel *channel)
{
    GByteArray *outbox = channel->outbox;
    ssize_t count = send(channel->fd, outbox->data, outbox->len, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0 || errno != EAGAIN)
        g_byte_array_remove_range(outbox, 0, count < 0 ? outbox->len : count);
}

void channel_send(struct channel *channel, const void *bytes, size_t size)
{
    g_byte_array_append(channel->outbox, bytes, size);
    flush(channel);
}

size_t channel_backlog(const struct channel *channel)
{
    return channel->outbox->len;
}

int channel_borrow(struct channel *channel)
{
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    int fd = -1;
    if (recvmsg(channel->fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1 &&
        CMSG_FIRSTHDR(&message))
        memcpy(&fd, CMSG_DATA((struct cmsghdr *)control), sizeof fd);
    return fd;
}

void channel_watch(const struct channel *channel, struct pollfd ready[CHANNEL_WATCHED])
{
    ready[0] = (struct pollfd){channel->input, POLLIN, 0};
    ready[1] = (struct pollfd){channel->complaints, POLLIN, 0};
    ready[2] = (struct pollfd){channel->outbox->len ? channel->fd : -1, POLLOUT, 0};
}

bool channel_serve(struct channel *channel, const struct pollfd ready[CHANNEL_WATCHED],
                   GError **error)
{
    if (ready[1].revents)
        pass_on_complaints(channel);
    if (ready[2].revents)
        flush(channel);
    if (!ready[0].revents)
        return true;

    size_t kept = channel->inbox->len;
    g_byte_array_set_size(channel->inbox, kept + READ_SIZE);
    ssize_t count = read(channel->input, channel->inbox->data + kept, READ_SIZE);
    g_byte_array_set_size(channel->inbox, kept + MAX(count, 0));
    channel->heard_us = g_get_monotonic_time();
    if (count > 0)
        return true;
    channel->is_broken = true;
    return channel->name ? error_fail(error, "the link to %s was lost", channel->name)
                         : error_fail(error, "the agent ended unexpectedly");
}

bool channel_wait(struct channel *channel, GError **error)
{
    struct pollfd ready[CHANNEL_WATCHED + 1];
    channel_watch(channel, ready);
    struct pollfd *signalled = &ready[CHANNEL_WATCHED];
    *signalled = (struct pollfd){channel->signals->fd, POLLIN, 0};
    if (!channel->is_interrupted)
        poll(ready, G_N_ELEMENTS(ready), -1);
    if (channel->is_interrupted ||
        (signalled->revents &&
         (!channel->patience_ms || poll(ready, CHANNEL_WATCHED, channel->patience_ms) == 0))) {
        channel->is_interrupted = true;
        return error_fail(error, "interrupted");
    }
    return channel_serve(channel, ready, error);
}
