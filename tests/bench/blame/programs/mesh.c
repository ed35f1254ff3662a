/* The Euler equations on an unstructured mesh: an edge loop with Rusanov fluxes. */
#include "common.h"

enum { NODES = 60000, EDGES = 6 * NODES, REACH = 6000, STEPS = 8, VARIABLES = 5 };
enum { DENSITY, MOMENTUM, ENERGY = 4 };

struct edge {
    int left, right;
    double normal[3];
};

static struct edge edges[EDGES];
static double state[NODES][VARIABLES], residual[NODES][VARIABLES], volume[NODES];

/* Returns the fastest wave's speed. */
static double flux_through(const double *normal, const double *q, double *flux)
{
    double speed = 0, kinetic = 0;
    for (int d = 0; d < 3; d++) {
        speed += q[MOMENTUM + d] * normal[d] / q[DENSITY];
        kinetic += 0.5 * q[MOMENTUM + d] * q[MOMENTUM + d] / q[DENSITY];
    }
    double pressure = 0.4 * (q[ENERGY] - kinetic);
    flux[DENSITY] = q[DENSITY] * speed;
    for (int d = 0; d < 3; d++)
        flux[MOMENTUM + d] = q[MOMENTUM + d] * speed + pressure * normal[d];
    flux[ENERGY] = (q[ENERGY] + pressure) * speed;
    return fabs(speed) + sqrt(1.4 * pressure / q[DENSITY]);
}

static void add_fluxes(void)
{
    for (int e = 0; e < EDGES; e++) {
        int left = edges[e].left, right = edges[e].right;
        double from_left[VARIABLES], from_right[VARIABLES];
        double wave = fmax(flux_through(edges[e].normal, state[left], from_left),
                           flux_through(edges[e].normal, state[right], from_right));
        for (int v = 0; v < VARIABLES; v++) {
            double jump = state[right][v] - state[left][v];
            double flux = 0.5 * (from_left[v] + from_right[v] - wave * jump);
            residual[left][v] -= flux;
            residual[right][v] += flux;
        }
    }
}

static void advance(void)
{
    for (int n = 0; n < NODES; n++) {
        for (int v = 0; v < VARIABLES; v++) {
            state[n][v] += 1e-3 * residual[n][v] / volume[n];
            residual[n][v] = 0;
        }
    }
}

int main(void)
{
    for (int n = 0; n < NODES; n++) {
        volume[n] = 1 + random_unit();
        for (int v = 0; v < VARIABLES; v++)
            state[n][v] = (v == DENSITY) + 3 * (v == ENERGY) + 0.1 * random_unit();
    }
    for (int e = 0; e < EDGES; e++) {
        edges[e].left = e / (EDGES / NODES);
        edges[e].right = random_near(edges[e].left, REACH, NODES);
        for (int d = 0; d < 3; d++)
            edges[e].normal[d] = random_unit() - 0.5;
    }
    for (int step = 0; step < STEPS; step++) {
        add_fluxes();
        advance();
    }
    printf("%g\n", state[NODES / 2][ENERGY]);
}
