/* The part of a program from which a sample could have drifted to where some landed. */
#pragma once

#include "events_knc/event.h"
#include "host/blame/heat.h"

/* Two nodes are no instructions. Drift into the first is never seen, so it proves nothing. Drift
 * into the second would have been seen, and was not. */
enum { NODE_ELSEWHERE, NODE_UNSAMPLED, FIRST_INSN_NODE };

struct node {
    struct point point;
    float suspicion;     /* how likely a cause it is, before the fit; 0 if it cannot be one */
    float caution;       /* blaming it costs a fit this times the log of its samples */
    bool is_last_resort; /* to be blamed only for what nothing else explains */
    bool is_mostly_cached;
};

struct edge {
    uint32_t from, to;
    float chance;    /* before the fit; those from one node add up to 1 */
    float certainty; /* how many samples that guess is worth */
};

/* In edges by source: how many from `first` on have the same one. */
static inline guint edges_count_siblings(const GArray *edges, guint first)
{
    const struct edge *all = (const struct edge *)edges->data;
    guint end = first + 1;
    while (end < edges->len && all[end].from == all[first].from)
        end++;
    return end - first;
}

struct graph {
    struct numbering nodes; /* struct node */
    uint32_t landing_count;
    GArray *steps;  /* struct edge, to the next instruction; by source, unless only for tracing */
    GArray *stalls; /* struct edge, by source: from each cause to its first readers */
};

struct landing {
    struct point point;
    double samples;      /* of the whole run, which decides the shares */
    double kept_samples; /* those that pass the filters, which the doubts are about */
};

struct graph_plan {
    enum event_cause cause;
    int reach; /* in instructions */
    bool has_stalls;
    const struct heat *heat; /* NULL if nothing says how often code runs */

    /* Tracing only goes back from the landings, so it needs no steps that lead away from them. */
    bool is_for_tracing;
    const struct numbering *sampled; /* by struct code; NULL for the functions of the landings */
};

/* The landings become the nodes from FIRST_INSN_NODE on, and must differ from each other.
 * Thread-safe. */
struct graph *graph_build(const struct transfers *transfers, const struct landing *landings,
                          uint32_t count, const struct graph_plan *plan);
void graph_free(struct graph *graph);
DEFINE_AUTO(graph)

static inline const struct node *graph_node(const struct graph *graph, uint32_t number)
{
    return numbering_value(&graph->nodes, number);
}

bool graph_can_cause(const struct insn *insn, enum event_cause cause);
