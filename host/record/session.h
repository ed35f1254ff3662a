/* The host's end of the link to an agent. Nothing that the agent sends is trusted. */
#pragma once

#include <signal.h>

#include "host/base/bytes.h"
#include "host/base/cleanup.h"
#include "mic_agent/wire.h"

struct session;

struct message {
    enum wire_type type;
    struct cursor body; /* lasts until the next read */
};

/* Starts the agent on this machine. It inherits all that the command is to inherit, and
 * `signal_mask` as its mask. */
struct session *session_start(const char *agent, const sigset_t *signal_mask, GError **error);

/* Closes the link, which ends the agent and any command, and waits for that. */
void session_free(struct session *session);
DEFINE_AUTO(session)

const struct wire_hello *session_hello(const struct session *session);
int session_fd(const struct session *session);

/* A link that has broken shows at the next read. */
void session_send(struct session *session, enum wire_type type, const void *head, size_t head_size,
                  const void *tail, size_t tail_size);

/* Waits for more bytes. Fails when the link has closed or makes no sense. */
bool session_read(struct session *session, GError **error);

/* Takes a message from the bytes that have been read, if they hold a whole one. */
bool session_take(struct session *session, struct message *message);

bool session_wait(struct session *session, struct message *message, GError **error);

/* For an agent that breaks the protocol. Gives false. */
bool session_fail_nonsense(GError **error);
