/* Copies local files to a remote target. The agent removes them again unless they change. */
#pragma once

#include "host/record/origins.h"
#include "host/record/session.h"

/* Makes session->scratch. */
bool upload_make_scratch(struct session *session, GError **error);

/* Makes the file `copy`. Returns 0 or an errno. */
int upload_bytes(struct session *session, unsigned mode, const char *copy, GBytes *content);

/* A file, or a folder with all in it, under its own name in `folder`. Never replaces anything. */
bool upload(struct session *session, const char *path, const char *folder, struct origins *origins,
            GError **error);
