#include "host/record/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/error.h"

enum { READ_SIZE = 256 << 10 };

struct session {
    int fd;
    pid_t agent;
    struct wire_hello hello;
    GByteArray *inbox;
    size_t taken;
};

bool session_fail_nonsense(GError **error)
{
    return error_fail(error, "the agent sent something that this micprof does not understand");
}

/* Not posix_spawn, which leaves glibc's two private signals ignored in the child. */
static bool spawn(struct session *session, const char *agent, const sigset_t *signal_mask,
                  GError **error)
{
    int ends[2];
    if (access(agent, X_OK) < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_fail(error, "cannot start the agent %s: %s", agent, g_strerror(errno));
    char descriptor[16];
    g_snprintf(descriptor, sizeof descriptor, "%d", ends[1]);
    session->fd = ends[0];
    session->agent = fork();
    if (session->agent == 0) {
        fcntl(ends[1], F_SETFD, 0);
        sigprocmask(SIG_SETMASK, signal_mask, NULL);
        execl(agent, agent, descriptor, NULL);
        _exit(127);
    }
    int fork_error = errno;
    close(ends[1]);
    return session->agent > 0 ||
           error_fail(error, "cannot start the agent: %s", g_strerror(fork_error));
}

static bool greet(struct session *session, const char *agent, GError **error)
{
    const size_t size = strlen(WIRE_GREETING);
    while (session->inbox->len < size && session_read(session, NULL))
        continue;
    if (session->inbox->len < size || memcmp(session->inbox->data, WIRE_GREETING, size) != 0)
        return error_fail(error, "%s does not run here as the agent of this version of micprof",
                          agent);
    session->taken = size;

    struct message message;
    struct wire_hello *hello = &session->hello;
    if (!session_wait(session, &message, error))
        return false;
    if (message.type != WIRE_HELLO || !cursor_copy(&message.body, hello, sizeof *hello))
        return session_fail_nonsense(error);
    hello->node[sizeof hello->node - 1] = '\0';
    hello->release[sizeof hello->release - 1] = '\0';
    hello->machine[sizeof hello->machine - 1] = '\0';
    return true;
}

struct session *session_start(const char *agent, const sigset_t *signal_mask, GError **error)
{
    AUTO(session) *session = g_new(struct session, 1);
    *session = (struct session){.fd = -1, .inbox = g_byte_array_sized_new(READ_SIZE)};
    bool started = spawn(session, agent, signal_mask, error) && greet(session, agent, error);
    return started ? g_steal_pointer(&session) : NULL;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    if (session->fd >= 0)
        close(session->fd);
    if (session->agent > 0)
        waitpid(session->agent, NULL, 0);
    g_byte_array_unref(session->inbox);
    g_free(session);
}

const struct wire_hello *session_hello(const struct session *session)
{
    return &session->hello;
}

int session_fd(const struct session *session)
{
    return session->fd;
}

void session_send(struct session *session, enum wire_type type, const void *head, size_t head_size,
                  const void *tail, size_t tail_size)
{
    struct wire_header header = {type, head_size + tail_size};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(bytes, head, head_size);
    g_byte_array_append(bytes, tail, tail_size);
    for (ssize_t done = 0, count = 0; done < bytes->len && count >= 0; done += count)
        count = send(session->fd, bytes->data + done, bytes->len - done, MSG_NOSIGNAL);
}

bool session_read(struct session *session, GError **error)
{
    GByteArray *inbox = g_byte_array_remove_range(session->inbox, 0, session->taken);
    session->taken = 0;
    size_t kept = inbox->len;
    if (kept > sizeof(struct wire_header) + WIRE_MESSAGE_LIMIT)
        return session_fail_nonsense(error);
    g_byte_array_set_size(inbox, kept + READ_SIZE);
    ssize_t count = read(session->fd, inbox->data + kept, READ_SIZE);
    g_byte_array_set_size(inbox, kept + MAX(count, 0));
    return count > 0 || error_fail(error, "the agent ended unexpectedly");
}

bool session_take(struct session *session, struct message *message)
{
    struct cursor rest =
        cursor_over(session->inbox->data + session->taken, session->inbox->len - session->taken);
    struct wire_header header;
    if (!cursor_copy(&rest, &header, sizeof header) || header.size > cursor_left(&rest))
        return false;
    *message = (struct message){header.type, cursor_over(rest.at, header.size)};
    session->taken += sizeof header + header.size;
    return true;
}

bool session_wait(struct session *session, struct message *message, GError **error)
{
    while (!session_take(session, message))
        if (!session_read(session, error))
            return false;
    return true;
}
