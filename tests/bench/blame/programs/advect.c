/* Semi-Lagrangian advection of a tracer in a periodic box, with trilinear interpolation. */
#include "common.h"

enum { SIDE = 64, POINTS = SIDE * SIDE * SIDE, STEPS = 8 };
static const double COURANT = 4, DECAY = 0.99;

static double u[POINTS], v[POINTS], w[POINTS], tracer[POINTS], advected[POINTS];
static double from_x[POINTS], from_y[POINTS], from_z[POINTS];

static inline int point_at(int i, int j, int k)
{
    return ((k & (SIDE - 1)) * SIDE + (j & (SIDE - 1))) * SIDE + (i & (SIDE - 1));
}

static inline double blend(double low, double high, double fraction)
{
    return low + fraction * (high - low);
}

/* The coordinates must be positive. */
static inline double interpolate(const double *field, double x, double y, double z)
{
    int i = (int)x, j = (int)y, k = (int)z;
    double edge[4];
    for (int e = 0; e < 4; e++)
        edge[e] = blend(field[point_at(i, j + e % 2, k + e / 2)],
                        field[point_at(i + 1, j + e % 2, k + e / 2)], x - i);
    return blend(blend(edge[0], edge[1], y - j), blend(edge[2], edge[3], y - j), z - k);
}

/* An Arnold-Beltrami-Childress flow, in cells a step. */
static void set_wind(double phase)
{
    double sine[SIDE], cosine[SIDE];
    for (int i = 0; i < SIDE; i++) {
        sine[i] = COURANT / 2 * sin(2 * M_PI * i / SIDE + phase);
        cosine[i] = COURANT / 2 * cos(2 * M_PI * i / SIDE + phase);
    }
    for (int p = 0; p < POINTS; p++) {
        int i = p % SIDE, j = p / SIDE % SIDE, k = p / (SIDE * SIDE);
        u[p] = sine[k] + cosine[j];
        v[p] = sine[i] + cosine[k];
        w[p] = sine[j] + cosine[i];
    }
}

/* By the midpoint rule, one period up so that the coordinates stay positive. */
static void find_departures(void)
{
    for (int p = 0; p < POINTS; p++) {
        int i = SIDE + p % SIDE, j = SIDE + p / SIDE % SIDE, k = SIDE + p / (SIDE * SIDE);
        double x = i - u[p] / 2, y = j - v[p] / 2, z = k - w[p] / 2;
        from_x[p] = i - interpolate(u, x, y, z);
        from_y[p] = j - interpolate(v, x, y, z);
        from_z[p] = k - interpolate(w, x, y, z);
    }
}

int main(void)
{
    for (int p = 0; p < POINTS; p++)
        tracer[p] = random_unit();
    for (int step = 0; step < STEPS; step++) {
        set_wind(0.1 * step);
        find_departures();
        for (int p = 0; p < POINTS; p++)
            advected[p] = interpolate(tracer, from_x[p], from_y[p], from_z[p]);
        for (int p = 0; p < POINTS; p++)
            tracer[p] = DECAY * advected[p];
    }
    printf("%g\n", sum_of(tracer, POINTS));
}
