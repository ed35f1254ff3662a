/* The gravitational potential of unsorted bodies, by a Barnes-Hut walk of an octree. */
#include "common.h"

enum { BODIES = 30000, MOST_CELLS = 2 * BODIES, MOST_PENDING = 8 * 34 };
static const double OPENING_ANGLE = 0.8, SOFTENING = 1e-4;

/* The first BODIES nodes are the bodies, and the root comes next. */
static struct node {
    double position[3], mass, width;
    struct node *child[8];
} nodes[BODIES + MOST_CELLS];
static struct node *const root = &nodes[BODIES];
static int node_count = BODIES + 1;

static int octant_of(const struct node *body, double width)
{
    int octant = 0;
    for (int axis = 0; axis < 3; axis++)
        octant |= (int)((uint64_t)(2 * body->position[axis] / width) & 1) << axis;
    return octant;
}

static void absorb(struct node *cell, const struct node *body)
{
    cell->mass += body->mass;
    for (int axis = 0; axis < 3; axis++)
        cell->position[axis] +=
            (body->position[axis] - cell->position[axis]) * body->mass / cell->mass;
}

static void insert(struct node *body)
{
    for (struct node *cell = root;;) {
        absorb(cell, body);
        struct node **slot = &cell->child[octant_of(body, cell->width)];
        if (!*slot) {
            *slot = body;
            return;
        }
        if (*slot < root) {
            struct node *split = &nodes[node_count++];
            split->width = cell->width / 2;
            split->child[octant_of(*slot, split->width)] = *slot;
            absorb(split, *slot);
            *slot = split;
        }
        cell = *slot;
    }
}

static double potential_at(const struct node *body)
{
    const struct node *pending[MOST_PENDING];
    int count = 0;
    double potential = 0;
    pending[count++] = root;
    while (count > 0) {
        const struct node *node = pending[--count];
        double squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            double offset = node->position[axis] - body->position[axis];
            squared += offset * offset;
        }
        if (node->width * node->width > OPENING_ANGLE * OPENING_ANGLE * squared) {
            for (int octant = 0; octant < 8; octant++)
                if (node->child[octant])
                    pending[count++] = node->child[octant];
        } else if (node != body) {
            potential -= node->mass / sqrt(squared + SOFTENING * SOFTENING);
        }
    }
    return potential;
}

int main(void)
{
    root->width = 1;
    for (int b = 0; b < BODIES; b++) {
        for (int axis = 0; axis < 3; axis++)
            nodes[b].position[axis] = (random_unit() + random_unit()) / 2;
        nodes[b].mass = 1.0 / BODIES;
        insert(&nodes[b]);
    }
    double energy = 0;
    for (int b = 0; b < BODIES; b++)
        energy += nodes[b].mass * potential_at(&nodes[b]) / 2;
    printf("%g\n", energy);
}
