/* Serves a run while it lasts: the agent's stream, the command's streams, and signals. */
#pragma once

#include "host/record/offloader.h"
#include "host/record/progress.h"

struct record_observer {
    void (*started)(const struct run *run, void *context);
    void (*advanced)(const struct progress *progress, void *context);
    void (*noted)(const char *text, void *context); /* for the user, and not for the capture */
    void *context;
};

/* What becomes of the agent's stream: a capture, or counts. */
struct listener {
    bool (*take)(void *context, struct message *message); /* false if it makes no sense */
    void (*notice)(void *context, const char *text);      /* to be kept with the results */
    struct progress *progress;
    void *context;

    /* Unless NULL: does a little work that waits for no message. False once there is none left. */
    bool (*work)(void *context);
};

struct parties {
    struct target *target;
    const struct request *request;
    struct offloader *offloader; /* or NULL */
    struct listener listener;
    const struct record_observer *observer;
};

/* Returns when the listener has finished, or cannot, and the target has been tidied. */
bool follow(const struct parties *parties, GError **error);
