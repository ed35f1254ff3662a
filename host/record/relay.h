/* Joins micprof's standard streams to those of a command on a remote target. */
#pragma once

#include "host/record/session.h"

enum { RELAY_WATCHED = 3 };

/* The command gets a terminal where micprof has one, and one stream where micprof's two are one. */
void relay_choose_outlets(uint16_t outlets[2]);

struct relay;

struct relay *relay_new(struct session *session);
void relay_free(struct relay *relay);

/* Takes a WIRE_STREAM or WIRE_TAKEN. False if it makes no sense. */
bool relay_receive(struct relay *relay, struct message *message);

/* A slow reader holds up the command's output alone, and never the samples. */
void relay_watch(const struct relay *relay, struct pollfd ready[RELAY_WATCHED]);
void relay_serve(struct relay *relay, const struct pollfd ready[RELAY_WATCHED]);

/* Writes the output that is still held. Once micprof has been told to stop, a reader that stands
 * still is given up. Returns a sentence on any output that was lost, or NULL. */
char *relay_finish(struct relay *relay, bool is_stopped);
