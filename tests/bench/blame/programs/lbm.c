/* Lattice Boltzmann (D3Q19) flow through a porous medium, storing only the fluid sites. */
#include "common.h"

enum { SIDE = 48, SITES = SIDE * SIDE * SIDE, Q = 19, STEPS = 10, SOLID = -1 };
static const double POROSITY = 0.7, RELAXATION = 1.2, FORCE = 1e-5;

static int velocity[Q][3], number[SITES], fluid;
static double weight[Q];

/* In this order, direction Q - 1 - q is the opposite of q. */
static void list_directions(void)
{
    static const double weight_by_length[] = {1.0 / 3, 1.0 / 18, 1.0 / 36};
    for (int i = 0, q = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1, length = x * x + y * y + z * z;
        if (length == 3)
            continue;
        velocity[q][0] = x;
        velocity[q][1] = y;
        velocity[q][2] = z;
        weight[q++] = weight_by_length[length];
    }
}

static int upstream_of(int site, int q)
{
    int upstream = 0;
    for (int axis = 0, stride = 1; axis < 3; axis++, stride *= SIDE)
        upstream += (site / stride + SIDE - velocity[q][axis]) % SIDE * stride;
    return upstream;
}

/* Where each population streams from. Those that would leave a solid bounce back. */
static int *link_sites(int count)
{
    int *source = NEW(int, count);
    for (int site = 0; site < SITES; site++) {
        int n = number[site];
        for (int q = 0; q < Q && n != SOLID; q++) {
            int from = number[upstream_of(site, q)];
            source[n * Q + q] = from == SOLID ? (Q - 1 - q) * fluid + n : q * fluid + from;
        }
    }
    return source;
}

/* Returns the mean speed along the force. */
static double stream_and_collide(const int *source, const double *old, double *next)
{
    double flow = 0;
    for (int n = 0; n < fluid; n++) {
        double f[Q], density = 0, u[3] = {0};
        for (int q = 0; q < Q; q++) {
            f[q] = old[source[n * Q + q]];
            density += f[q];
            for (int axis = 0; axis < 3; axis++)
                u[axis] += f[q] * velocity[q][axis];
        }
        for (int axis = 0; axis < 3; axis++)
            u[axis] /= density;
        double rest = 1 - 1.5 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
        for (int q = 0; q < Q; q++) {
            double along = velocity[q][0] * u[0] + velocity[q][1] * u[1] + velocity[q][2] * u[2];
            double equilibrium = weight[q] * density * (rest + 3 * along + 4.5 * along * along);
            next[q * fluid + n] =
                f[q] + RELAXATION * (equilibrium - f[q]) + 3 * weight[q] * velocity[q][0] * FORCE;
        }
        flow += u[0];
    }
    return flow / fluid;
}

int main(void)
{
    list_directions();
    for (int site = 0; site < SITES; site++)
        number[site] = random_unit() < POROSITY ? fluid++ : SOLID;
    int count = Q * fluid, *source = link_sites(count);
    double *lattice[] = {NEW(double, count), NEW(double, count)}, flow = 0;
    for (int i = 0; i < count; i++)
        lattice[0][i] = weight[i / fluid];
    for (int step = 0; step < STEPS; step++)
        flow = stream_and_collide(source, lattice[step % 2], lattice[1 - step % 2]);
    printf("%g %g\n", flow, sum_of(lattice[STEPS % 2], count) / fluid);
}
