/* Recording on the model, through the local agent. */
#pragma once

#include "host/capture/assembler.h"
#include "host/record/plan.h"

/* With skid, each sampled event has a twin of this suffix, whose samples lie on their causes. */
#define MODEL_TRUTH_SUFFIX ":truth"

/* Makes the run one of the modelled card, and starts the command. */
bool model_start(struct plan *plan, struct target *target, const struct endpoint *endpoint,
                 const struct request *request, struct run *run, GError **error);

/* The same, to count these events of the model's and sample none. */
bool model_start_counting(struct target *target, const struct endpoint *endpoint,
                          const struct request *request, const GPtrArray *events, struct run *run,
                          GError **error);

/* Takes a WIRE_SHAPE. False if it makes no sense. */
bool model_take_shape(struct cursor body, struct assembler *assembler, struct writer *writer);

/* Words a WIRE_OBSTACLE, and says whether it ended its process. NULL if it makes no sense. */
char *model_word_obstacle(struct cursor body, bool *is_fatal);
