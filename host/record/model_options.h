/* What may follow `--on model`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "mic_agent/model/settings.h"

/* Whether a target's name is model or model:KEY=VALUE,... */
bool model_is_named(const char *target);

/* Fills in all but the probes. `affinity` is the command's KMP_AFFINITY, or NULL. */
bool model_options_parse(const char *target, const char *affinity, struct model_settings *settings,
                         GError **error);

/* The target's name with every option spelled out. Free with g_free. */
char *model_options_spell(const struct model_settings *settings);
