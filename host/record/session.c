#include "host/record/session.h"

#include <errno.h>

#include "host/base/error.h"
#include "host/record/remote.h"

enum { PATIENCE_MS = 10000 };
G_STATIC_ASSERT(WIRE_MESSAGE_LIMIT == 4 << 20); /* as session_take words it */

bool session_fail_nonsense(GError **error)
{
    return error_fail(error, "the agent sent something that this micprof does not understand");
}

bool session_fail_on(const struct message *message, GError **error)
{
    return message->excess ? error_fail(error, "the agent sent %s, the limit", message->excess)
                           : session_fail_nonsense(error);
}

static bool greet(struct session *session, const char *agent, GError **error)
{
    struct channel *channel = session->channel;
    const size_t size = strlen(WIRE_GREETING);
    while (channel->inbox->len < size && channel_wait(channel, NULL))
        continue;
    if (channel->is_interrupted)
        return error_fail(error, "interrupted");
    if (channel->inbox->len < size || memcmp(channel->inbox->data, WIRE_GREETING, size) != 0) {
        if (!agent)
            return error_fail(error, "the agent was sent to %s, but did not start there",
                              session->destination);
        return error_fail(error, "%s does not run %s%s as the agent of this version of micprof",
                          agent, session->destination ? "on " : "here", session->destination ?: "");
    }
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

struct session *session_start(const struct endpoint *endpoint, const struct signals *signals,
                              GError **error)
{
    AUTO(session) *session = g_new0(struct session, 1);
    session->destination = endpoint->destination;
    g_autofree char *agent = g_strdup(endpoint->agent);
    if (endpoint->destination) {
        session->channel =
            remote_connect(endpoint, signals, &session->machine, &session->scratch, error);
    } else {
        g_autofree char *own_agent = g_build_filename(endpoint->own_files, "agent-x86_64", NULL);
        agent = agent ?: g_strdup(own_agent);
        session->orphans = orphans_new(own_agent);
        session->channel = channel_to_agent(agent, signals, error);
    }
    return session->channel && greet(session, agent, error) ? g_steal_pointer(&session) : NULL;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    orphans_finish(session->orphans, session->channel);
    channel_free(session->channel);
    g_free(session->scratch);
    g_free(session->machine);
    g_free(session);
}

void session_be_patient(struct session *session)
{
    session->channel->patience_ms = PATIENCE_MS;
}

void session_send(struct session *session, enum wire_type type, const void *head, size_t head_size,
                  const void *tail, size_t tail_size)
{
    struct wire_header header = {type, head_size + tail_size};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(bytes, head, head_size);
    g_byte_array_append(bytes, tail, tail_size);
    channel_send(session->channel, bytes->data, bytes->len);
}

bool session_take(struct session *session, struct message *message)
{
    GByteArray *inbox = session->channel->inbox;
    struct cursor rest = cursor_over(inbox->data + session->taken, inbox->len - session->taken);
    struct wire_header header;
    bool has_header = cursor_copy(&rest, &header, sizeof header);
    if (has_header && header.size > WIRE_MESSAGE_LIMIT) {
        *message = (struct message){.excess = "a message of over 4 MiB"}; /* of no known type */
        return true;
    }
    if (!has_header || header.size > cursor_left(&rest)) {
        g_byte_array_remove_range(inbox, 0, session->taken);
        session->taken = 0;
        return false;
    }
    *message = (struct message){header.type, cursor_over(rest.at, header.size)};
    session->taken += sizeof header + header.size;
    return true;
}

bool session_wait(struct session *session, struct message *message, GError **error)
{
    while (!session_take(session, message))
        if (!channel_wait(session->channel, error))
            return false;
    return !message->excess || session_fail_on(message, error);
}

int session_ask(struct session *session, enum wire_type type, const void *head, size_t head_size,
                const char *text)
{
    session_send(session, type, head, head_size, text, strlen(text));
    struct message message;
    struct wire_number answer;
    bool is_answered = session_wait(session, &message, NULL) && message.type == WIRE_ANSWER &&
                       MESSAGE_TAKE(&message, answer);
    return is_answered && answer.value != INT32_MIN ? answer.value : -EPIPE;
}
