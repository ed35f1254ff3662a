/* Where the files on a target came from, so that a capture names them as the user knows them. */
#pragma once

#include <glib.h>

#include "host/base/bytes.h"
#include "host/base/cleanup.h"

struct origins;

struct origins *origins_new(void);
void origins_free(struct origins *origins);
DEFINE_AUTO(origins)

/* A local file that micprof has copied to the target. */
void origins_add_copy(struct origins *origins, const char *remote_path, const char *local_path);

/* The offload daemon's table: a line has its copy and, if it knows them, the host's file and the
 * offset there, between tabs. */
void origins_add_table(struct origins *origins, struct cursor table);

/* Lasts as long as both arguments. */
const char *origins_name(struct origins *origins, const char *remote_path);

/* The way back from a name. */
const char *origins_remote_path(const struct origins *origins, const char *name);

/* Whether the name is that of a copied file that has not changed here since. */
bool origins_is_at_hand(const struct origins *origins, const char *name);
