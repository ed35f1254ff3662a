/* Explicit heat conduction on linear tetrahedra, with no assembled matrix. */
#include "common.h"

enum { NODES = 80000, ELEMENTS = 4 * NODES, REACH = 8000, MATERIALS = 16, STEPS = 6 };

static int corner[ELEMENTS][4], material[ELEMENTS];
static double *coordinate[3], *temperature, *conductivity, *heat, *capacity;

/* Fills in the shape functions' gradients, scaled by the determinant. */
static void shape_gradients(const int *node, double gradient[4][3])
{
    double side[3][3];
    for (int s = 0; s < 3; s++)
        for (int d = 0; d < 3; d++)
            side[s][d] = coordinate[d][node[s + 1]] - coordinate[d][node[0]];
    for (int d = 0; d < 3; d++) {
        gradient[0][d] = 0;
        for (int s = 0; s < 3; s++) {
            const double *a = side[(s + 1) % 3], *b = side[(s + 2) % 3];
            gradient[s + 1][d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
            gradient[0][d] -= gradient[s + 1][d];
        }
    }
}

static void conduct(int element)
{
    const int *node = corner[element];
    double gradient[4][3], flux[3] = {0};
    shape_gradients(node, gradient);
    for (int c = 0; c < 4; c++)
        for (int d = 0; d < 3; d++)
            flux[d] += conductivity[material[element]] * gradient[c][d] * temperature[node[c]];
    for (int c = 0; c < 4; c++)
        for (int d = 0; d < 3; d++)
            heat[node[c]] -= gradient[c][d] * flux[d];
}

int main(void)
{
    for (int d = 0; d < 3; d++)
        coordinate[d] = random_vector(NODES);
    temperature = random_vector(NODES);
    capacity = random_vector(NODES);
    conductivity = random_vector(MATERIALS);
    heat = NEW(double, NODES);
    for (int e = 0; e < ELEMENTS; e++) {
        material[e] = random_below(MATERIALS);
        for (int c = 0; c < 4; c++)
            corner[e][c] = random_near(e / (ELEMENTS / NODES), REACH, NODES);
    }
    for (int step = 0; step < STEPS; step++) {
        for (int e = 0; e < ELEMENTS; e++)
            conduct(e);
        for (int n = 0; n < NODES; n++) {
            temperature[n] += 0.01 * heat[n] / (1 + capacity[n]);
            heat[n] = 0;
        }
    }
    printf("%g\n", sum_of(temperature, NODES));
}
