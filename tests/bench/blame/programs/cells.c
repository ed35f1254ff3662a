/* Molecular dynamics of soft spheres, with cell lists that a counting sort rebuilds each step. */
#include "common.h"

/* A cell is as wide as a sphere. The outer layer of cells stays empty. */
enum { SIDE = 26, ROW = SIDE + 2, CELLS = ROW * ROW * ROW, ATOMS = 70000, STEPS = 4 };
static const double TIME_STEP = 0.02, STIFFNESS = 25;

static double position[3][ATOMS], velocity[3][ATOMS];
static int cell_of[ATOMS], member[ATOMS], start[CELLS + 1];

static void sort_into_cells(void)
{
    for (int c = 0; c <= CELLS; c++)
        start[c] = 0;
    for (int a = 0; a < ATOMS; a++) {
        cell_of[a] = ((int)position[2][a] * ROW + (int)position[1][a]) * ROW + (int)position[0][a];
        start[cell_of[a]]++;
    }
    for (int c = 1; c <= CELLS; c++)
        start[c] += start[c - 1];
    for (int a = ATOMS - 1; a >= 0; a--)
        member[--start[cell_of[a]]] = a;
}

static void accelerate(int a)
{
    double fx = 0, fy = 0, fz = 0;
    for (int row = 0; row < 9; row++) {
        int middle = cell_of[a] + ((row / 3 - 1) * ROW + row % 3 - 1) * ROW;
        for (int m = start[middle - 1]; m < start[middle + 2]; m++) {
            int b = member[m];
            double dx = position[0][a] - position[0][b], dy = position[1][a] - position[1][b],
                   dz = position[2][a] - position[2][b];
            double overlap = fmax(1 - (dx * dx + dy * dy + dz * dz), 0);
            fx += overlap * dx;
            fy += overlap * dy;
            fz += overlap * dz;
        }
    }
    velocity[0][a] += TIME_STEP * STIFFNESS * fx;
    velocity[1][a] += TIME_STEP * STIFFNESS * fy;
    velocity[2][a] += TIME_STEP * STIFFNESS * fz;
}

/* Atoms bounce off the walls. Returns the kinetic energy. */
static double move(void)
{
    double energy = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int a = 0; a < ATOMS; a++) {
            double next = position[axis][a] + TIME_STEP * velocity[axis][a];
            if (next >= 1 && next < SIDE + 1)
                position[axis][a] = next;
            else
                velocity[axis][a] = -velocity[axis][a];
            energy += velocity[axis][a] * velocity[axis][a] / 2;
        }
    return energy;
}

int main(void)
{
    for (int a = 0; a < ATOMS; a++)
        for (int axis = 0; axis < 3; axis++) {
            position[axis][a] = 1 + SIDE * random_unit();
            velocity[axis][a] = random_unit() - 0.5;
        }
    for (int step = 0; step < STEPS; step++) {
        sort_into_cells();
        for (int m = 0; m < ATOMS; m++)
            accelerate(member[m]);
        printf("%g\n", move());
    }
}
