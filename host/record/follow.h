/* Serves a recording while it runs: the agent's stream, the command's streams, and signals. */
#pragma once

#include "host/record/offloader.h"
#include "host/record/record.h"
#include "host/record/relay.h"

struct parties {
    struct session *session;
    struct recorder *recorder;
    struct relay *relay;         /* for a command on a remote target, or NULL */
    struct offloader *offloader; /* or NULL */
    const struct record_observer *observer;
};

/* Returns when the capture is complete, or cannot become so. */
bool follow(const struct parties *parties, GError **error);
