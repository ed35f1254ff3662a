/* Fits causes' rates, branches' chances and the skid to the samples, by expectation maximisation.
 *
 * A cause sends its samples along the graph for as many steps as the skid says, and the counts that
 * arrive are Poisson. Sixteen fits run side by side, one in each lane of a vector: they share the
 * graph and may differ in all else.
 */
#pragma once

#include "host/blame/graph.h"
#include "host/blame/skid.h"

enum { LANES = 16 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));

/* The caller sets the first three before fit_run, and may scale the rates and the guesses. */
struct fit {
    lanes *samples;     /* for each node up to the last landing */
    lanes *skid;        /* for each part */
    lanes is_skid_free; /* 1 where the skid is fitted too, else 0 */

    const struct graph *graph;
    lanes *rates;          /* for each node, in samples */
    lanes *steps, *stalls; /* the chance of each edge */
    lanes *step_guesses;   /* samples that each step is credited with beforehand */
    struct fit_work *work;
};

/* Starts from the graph's guesses. */
struct fit *fit_new(const struct graph *graph);
void fit_free(struct fit *fit);
DEFINE_AUTO(fit)

void fit_set_skid(struct fit *fit, int lane, const struct skid *skid);
struct skid fit_skid(const struct fit *fit, int lane);

/* A fit runs once, by either of these. This one maximises the likelihood alone. */
void fit_run(struct fit *fit, int rounds);

/* The same, but causes that the samples do not need fade away. */
void fit_run_sparsely(struct fit *fit, int rounds);

struct fit_quality {
    double misfit;  /* half the deviance, in nats */
    double strays;  /* likewise, of the landings that no cause accounts for */
    double freedom; /* the cost in nats of all that was free to vary */
};

void fit_judge(struct fit *fit, struct fit_quality quality[LANES]);

/* Splits `samples`, a part of the fitted ones, among the nodes that caused them. */
void fit_attribute(struct fit *fit, const lanes *samples, lanes *caused);

/* A landing with this many times the samples that its causes predict keeps the rest unresolved. */
#define FIT_STRAY_RATIO 100.0F
