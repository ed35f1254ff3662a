/* Lennard-Jones forces between atoms near the sites of a cubic lattice. The atoms are numbered at
 * random, as they are after a long simulation, so neighbours lie far apart in memory. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"
#include "kernels/random.h"

#include <math.h>

enum {
    REACH = 2,           /* in sites along one axis */
    CUTOFF_SQUARED = 5,  /* in sites */
    MAX_NEIGHBOURS = 56, /* the sites within that cutoff */
    JITTER_STEPS = 1024,
};
#define SPACING 1.125
#define JITTER 0.125

struct lattice {
    struct force_data loop;
    size_t atoms;
    int side;
    int32_t *site_of_atom, *atom_at_site;
};

/* Returns how many atoms it put in `found`. The lattice's last plane may be partly empty. */
static int find_neighbours(const struct lattice *lattice, size_t atom, int32_t *found)
{
    int side = lattice->side, site = lattice->site_of_atom[atom], count = 0;
    int own_x = site % side, own_y = site / side % side, own_z = site / side / side;

    for (int dz = -REACH; dz <= REACH; dz++)
        for (int dy = -REACH; dy <= REACH; dy++)
            for (int dx = -REACH; dx <= REACH; dx++) {
                int squared = dx * dx + dy * dy + dz * dz;
                int x = own_x + dx, y = own_y + dy, z = own_z + dz;
                int other = (z * side + y) * side + x;
                if (squared > 0 && squared <= CUTOFF_SQUARED && x >= 0 && x < side && y >= 0 &&
                    y < side && z >= 0 && (size_t)other < lattice->atoms)
                    found[count++] = lattice->atom_at_site[other];
            }
    return count;
}

static double coordinate(int along_axis, uint64_t seed, size_t position)
{
    return along_axis * SPACING +
           JITTER * random_below(seed, position, JITTER_STEPS) / JITTER_STEPS;
}

static void place_atoms(const struct lattice *lattice, uint64_t seed)
{
    int side = lattice->side;

    for (size_t site = 0; site < lattice->atoms; site++) {
        size_t other = random_below(~seed, site, site + 1);
        lattice->atom_at_site[site] = (int32_t)site;
        lattice->atom_at_site[site] = lattice->atom_at_site[other];
        lattice->atom_at_site[other] = (int32_t)site;
    }
    for (int site = 0; (size_t)site < lattice->atoms; site++) {
        size_t atom = lattice->atom_at_site[site];
        lattice->site_of_atom[atom] = site;
        lattice->loop.x[atom] = coordinate(site % side, seed, 3 * atom);
        lattice->loop.y[atom] = coordinate(site / side % side, seed, 3 * atom + 1);
        lattice->loop.z[atom] = coordinate(site / side / side, seed, 3 * atom + 2);
    }
}

/* Returns the length of all lists together. */
static size_t list_neighbours(const struct lattice *lattice)
{
    size_t length = 0;

    for (size_t atom = 0; atom < lattice->atoms; atom++) {
        lattice->loop.list_start[atom] = length;
        length += find_neighbours(lattice, atom, &lattice->loop.neighbours[length]);
    }
    lattice->loop.list_start[lattice->atoms] = length;
    return length;
}

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    struct arena *arena = &workload->arena;
    size_t atoms = options->size;
    struct lattice lattice = {.atoms = atoms, .side = (int)ceil(cbrt((double)atoms - 0.5))};

    lattice.loop.x = arena_allocate(arena, atoms, sizeof(double));
    lattice.loop.y = arena_allocate(arena, atoms, sizeof(double));
    lattice.loop.z = arena_allocate(arena, atoms, sizeof(double));
    lattice.loop.list_start = arena_allocate(arena, atoms + 1, sizeof(size_t));
    lattice.loop.neighbours = arena_allocate(arena, atoms, MAX_NEIGHBOURS * sizeof(int32_t));
    lattice.loop.forces = workload_allocate_results(workload, 3 * atoms);
    lattice.site_of_atom = arena_allocate(arena, atoms, sizeof(int32_t));
    lattice.atom_at_site = arena_allocate(arena, atoms, sizeof(int32_t));
    if (!workload_keep_data(workload, &lattice.loop, sizeof lattice.loop, failure))
        return false;

    place_atoms(&lattice, options->pattern.seed);
    workload->items = atoms;
    workload->operations = list_neighbours(&lattice);
    return true;
}

/* From the derivative of the potential 4 (r^-12 - r^-6), in another order than the loop's. */
static struct expectation expect(const void *data, size_t result)
{
    const struct force_data *force = data;
    size_t atom = result / 3;
    double sum = 0;

    for (size_t k = force->list_start[atom]; k < force->list_start[atom + 1]; k++) {
        int32_t other = force->neighbours[k];
        double apart[] = {force->x[atom] - force->x[other], force->y[atom] - force->y[other],
                          force->z[atom] - force->z[other]};
        double r2 = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
        double r6 = r2 * r2 * r2;
        sum += apart[result % 3] * (48 - 24 * r6) / (r6 * r6 * r2);
    }
    /* No two atoms are closer than 1, so no term exceeds 24. */
    return (struct expectation){sum, 1e-11};
}

const struct kernel force_kernel = {
    .name = "force",
    .summary = "Lennard-Jones forces over a neighbour list",
    .unit = "pairs",
    .options = OPTION_BIT(SEED),
    .default_size = 64 << 10,
    .default_operations = 9e8,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(force),
    .expect = expect,
};
