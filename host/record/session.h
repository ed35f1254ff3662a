/* The host's end of the link to an agent. Nothing that the agent sends is trusted. */
#pragma once

#include "host/base/bytes.h"
#include "host/record/channel.h"
#include "host/record/endpoint.h"
#include "host/record/orphans.h"
#include "mic_agent/wire.h"

struct session {
    struct channel *channel;
    struct wire_hello hello;
    const char *destination; /* NULL for this machine */
    char *scratch;           /* on a remote target, a path that is free for a private folder */
    char *machine;           /* what a remote target's `uname -m` says */
    struct orphans *orphans; /* or NULL */
    bool uses_scratch;
    size_t taken;
};

struct message {
    enum wire_type type;
    struct cursor body; /* lasts until session_take has nothing more */
    const char *excess; /* where it was refused for a limit: what it had too much of */
};

/* Copies the start of the body into a struct, and gives whether it was there. */
#define MESSAGE_TAKE(message, object) cursor_copy(&(message)->body, &(object), sizeof(object))

/* Borrows both. A signal ends any wait with an error, until session_be_patient. */
struct session *session_start(const struct endpoint *endpoint, const struct signals *signals,
                              GError **error);

/* Closes the link, which ends the agent and any command, and waits for that. */
void session_free(struct session *session);
DEFINE_AUTO(session)

/* From now on signals are the command's, and end a wait only if the link has gone silent too. */
void session_be_patient(struct session *session);

/* Never waits. A link that has broken shows at the next read. */
void session_send(struct session *session, enum wire_type type, const void *head, size_t head_size,
                  const void *tail, size_t tail_size);
#define SESSION_SEND(session, type, head) session_send(session, type, head, sizeof *(head), NULL, 0)

/* Takes a message from the bytes that have been read, if they hold a whole one. */
bool session_take(struct session *session, struct message *message);

bool session_wait(struct session *session, struct message *message, GError **error);

/* Sends a question and waits for its answer. -EPIPE if none comes. */
int session_ask(struct session *session, enum wire_type type, const void *head, size_t head_size,
                const char *text);

/* For a message that was refused: names its excess, if it has one. Gives false. */
bool session_fail_on(const struct message *message, GError **error);

/* For an agent that breaks the protocol. Gives false. */
bool session_fail_nonsense(GError **error);
