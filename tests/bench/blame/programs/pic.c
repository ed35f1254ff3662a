/* Electrostatic particle-in-cell in two dimensions, with unsorted particles. */
#include "common.h"

enum { SIDE = 384, ROW = SIDE + 2, CELLS = ROW * ROW, PARTICLES = 400000, STEPS = 6, SWEEPS = 3 };

static double x[PARTICLES], y[PARTICLES], vx[PARTICLES], vy[PARTICLES];
static double charge[CELLS], potential[CELLS], ex[CELLS], ey[CELLS];

static void deposit(void)
{
    for (int c = 0; c < CELLS; c++)
        charge[c] = -(double)PARTICLES / (SIDE * SIDE);
    for (int p = 0; p < PARTICLES; p++) {
        int i = (int)x[p], j = (int)y[p], c = j * ROW + i;
        double fx = x[p] - i, fy = y[p] - j;
        charge[c] += (1 - fx) * (1 - fy);
        charge[c + 1] += fx * (1 - fy);
        charge[c + ROW] += (1 - fx) * fy;
        charge[c + ROW + 1] += fx * fy;
    }
}

static void solve(void)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int c = ROW; c < CELLS - ROW; c++)
            potential[c] = 0.25 * (potential[c - 1] + potential[c + 1] + potential[c - ROW] +
                                   potential[c + ROW] + charge[c]);
    for (int c = ROW; c < CELLS - ROW; c++) {
        ex[c] = 0.5 * (potential[c - 1] - potential[c + 1]);
        ey[c] = 0.5 * (potential[c - ROW] - potential[c + ROW]);
    }
}

static double interpolate(const double *field, int c, double fx, double fy)
{
    return (1 - fy) * ((1 - fx) * field[c] + fx * field[c + 1]) +
           fy * ((1 - fx) * field[c + ROW] + fx * field[c + ROW + 1]);
}

static double wrap(double position)
{
    return position - SIDE * floor(position / SIDE);
}

static void push(void)
{
    for (int p = 0; p < PARTICLES; p++) {
        int i = (int)x[p], j = (int)y[p], c = j * ROW + i;
        vx[p] += 0.1 * interpolate(ex, c, x[p] - i, y[p] - j);
        vy[p] += 0.1 * interpolate(ey, c, x[p] - i, y[p] - j);
        x[p] = wrap(x[p] + vx[p]);
        y[p] = wrap(y[p] + vy[p]);
    }
}

int main(void)
{
    for (int p = 0; p < PARTICLES; p++) {
        x[p] = SIDE * random_unit();
        y[p] = SIDE * random_unit();
        vx[p] = random_unit() - 0.5;
        vy[p] = random_unit() - 0.5;
    }
    for (int step = 0; step < STEPS; step++) {
        deposit();
        solve();
        push();
    }
    printf("%g\n", sum_of(vx, PARTICLES));
}
