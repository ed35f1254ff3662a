/* Jacobi-preconditioned conjugate gradients on a matrix in ELL storage. */
#include "common.h"

enum { ROWS = 120000, WIDTH = 12, REACH = 30000, ITERATIONS = 15 };

static int column[WIDTH][ROWS];
static double value[WIDTH][ROWS], diagonal[ROWS];
static double x[ROWS], r[ROWS], z[ROWS], p[ROWS], q[ROWS];

/* Each pair of slots holds a permutation and its inverse, which makes the matrix symmetric. */
static void fill_slots(int slot)
{
    int *partner = column[slot];
    for (int i = 0; i < ROWS; i++)
        partner[i] = i;
    for (int i = 0; i < ROWS; i++) {
        int other = random_near(i, REACH, ROWS), held = partner[i];
        partner[i] = partner[other];
        partner[other] = held;
    }
    for (int i = 0; i < ROWS; i++) {
        double weight = random_unit();
        column[slot + 1][partner[i]] = i;
        value[slot][i] = value[slot + 1][partner[i]] = -weight;
        diagonal[i] += weight + 0.01;
        diagonal[partner[i]] += weight;
    }
}

static void multiply(void)
{
    for (int i = 0; i < ROWS; i++)
        q[i] = diagonal[i] * p[i];
    for (int slot = 0; slot < WIDTH; slot++)
        for (int i = 0; i < ROWS; i++)
            q[i] += value[slot][i] * p[column[slot][i]];
}

static double dot(const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < ROWS; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(void)
{
    for (int slot = 0; slot < WIDTH; slot += 2)
        fill_slots(slot);
    for (int i = 0; i < ROWS; i++) {
        r[i] = random_unit();
        p[i] = z[i] = r[i] / diagonal[i];
    }
    double rho = dot(r, z);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        multiply();
        double alpha = rho / dot(p, q), previous = rho;
        for (int i = 0; i < ROWS; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            z[i] = r[i] / diagonal[i];
        }
        rho = dot(r, z);
        for (int i = 0; i < ROWS; i++)
            p[i] = z[i] + rho / previous * p[i];
    }
    printf("%g %g\n", sum_of(x, ROWS), rho);
}
