/* Monte Carlo neutron transport, which looks up cross sections at every collision. */
#include "common.h"

enum { NUCLIDES = 60, POINTS = 6000, MATERIALS = 10, MOST_PARTS = 24, NEUTRONS = 15000 };
enum { SCATTER, CAPTURE, FISSION, REACTIONS };

struct point {
    double energy, section[REACTIONS];
};

struct material {
    int parts, nuclide[MOST_PARTS];
    double density[MOST_PARTS];
};

static struct point tables[NUCLIDES][POINTS];
static struct material materials[MATERIALS];

static const struct point *point_below(const struct point *table, double energy)
{
    int low = 0, high = POINTS - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (table[middle].energy > energy)
            high = middle;
        else
            low = middle;
    }
    return &table[low];
}

static void add_sections(const struct material *material, double energy, double *sections)
{
    for (int part = 0; part < material->parts; part++) {
        const struct point *low = point_below(tables[material->nuclide[part]], energy);
        double f = (energy - low[0].energy) / (low[1].energy - low[0].energy);
        for (int r = 0; r < REACTIONS; r++)
            sections[r] +=
                material->density[part] * ((1 - f) * low[0].section[r] + f * low[1].section[r]);
    }
}

/* Returns the reaction that ends the neutron. */
static int follow_neutron(void)
{
    double energy = random_unit();
    for (;;) {
        double sections[REACTIONS] = {0};
        add_sections(&materials[random_below(MATERIALS)], energy, sections);
        double pick = random_unit() * sum_of(sections, REACTIONS) - sections[SCATTER];
        if (pick > 0)
            return pick < sections[CAPTURE] ? CAPTURE : FISSION;
        energy *= 0.8 + 0.2 * random_unit();
    }
}

int main(void)
{
    for (int n = 0; n < NUCLIDES; n++)
        for (int p = 0; p < POINTS; p++)
            tables[n][p] = (struct point){(p + 0.9 * random_unit()) / POINTS,
                                          {20 * random_unit(), random_unit(), random_unit()}};
    for (struct material *material = materials; material < materials + MATERIALS; material++) {
        material->parts = 1 + random_below(MOST_PARTS);
        for (int part = 0; part < material->parts; part++) {
            material->nuclide[part] = random_below(NUCLIDES);
            material->density[part] = random_unit();
        }
    }
    int fissions = 0;
    for (int n = 0; n < NEUTRONS; n++)
        fissions += follow_neutron() == FISSION;
    printf("%d\n", fissions);
}
