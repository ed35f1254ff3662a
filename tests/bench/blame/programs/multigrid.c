/* V-cycles of aggregation multigrid on compressed rows, with Gauss-Seidel smoothing. */
#include "graph.h"

enum { FINEST = 160000, COARSENING = 4, LEVELS = 4, DEGREE = 9, CYCLES = 5 };

struct level {
    struct graph graph;
    int *aggregate;
    double *weight, *diagonal, *x, *b;
};

static double residual_of(const struct level *level, int row)
{
    double sum = level->b[row] - level->diagonal[row] * level->x[row];
    for (int e = level->graph.start[row]; e < level->graph.start[row + 1]; e++)
        sum += level->weight[e] * level->x[level->graph.neighbour[e]];
    return sum;
}

static void smooth(struct level *level)
{
    for (int row = 0; row < level->graph.vertices; row++)
        level->x[row] += residual_of(level, row) / level->diagonal[row];
}

static void cycle(struct level *levels)
{
    struct level *coarsest = &levels[LEVELS - 1];
    for (struct level *fine = levels; fine < coarsest; fine++) {
        smooth(fine);
        for (int row = 0; row < fine[1].graph.vertices; row++)
            fine[1].x[row] = fine[1].b[row] = 0;
        for (int row = 0; row < fine->graph.vertices; row++)
            fine[1].b[fine->aggregate[row]] += residual_of(fine, row) / COARSENING;
    }
    smooth(coarsest);
    for (struct level *coarse = coarsest; coarse > levels; coarse--) {
        struct level *fine = coarse - 1;
        for (int row = 0; row < fine->graph.vertices; row++)
            fine->x[row] += coarse->x[fine->aggregate[row]];
        smooth(fine);
    }
}

static struct level random_level(int rows)
{
    struct graph graph = random_graph(rows, DEGREE);
    struct level level = {.graph = graph,
                          .aggregate = NEW(int, rows),
                          .weight = random_vector(graph.start[rows]),
                          .diagonal = NEW(double, rows),
                          .x = NEW(double, rows),
                          .b = random_vector(rows)};
    for (int row = 0; row < rows; row++) {
        level.aggregate[row] = random_near(row, rows / 50, rows) / COARSENING;
        level.diagonal[row] = 1 + graph.start[row + 1] - graph.start[row];
    }
    return level;
}

int main(void)
{
    struct level levels[LEVELS];
    for (int i = 0, rows = FINEST; i < LEVELS; i++, rows /= COARSENING)
        levels[i] = random_level(rows);
    for (int i = 0; i < CYCLES; i++)
        cycle(levels);
    printf("%g\n", sum_of(levels[0].x, FINEST));
}
