/* Reads two fields of an array of structures. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

static struct particle particle_at(size_t k)
{
    return (struct particle){.x = pattern_table_value(k), .mass = (double)(1 + k % 7)};
}

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    size_t blocks = blocks_for(options->size), count = blocks * BLOCK;
    struct particles_data particles = {0};

    if (options->mend == MEND_SOA) {
        particles.x = arena_allocate(&workload->arena, count, sizeof(double));
        particles.mass = arena_allocate(&workload->arena, count, sizeof(double));
    } else {
        particles.structures = arena_allocate(&workload->arena, count, sizeof(struct particle));
    }
    particles.moments = workload_allocate_results(workload, blocks);
    if (!workload_keep_data(workload, &particles, sizeof particles, failure))
        return false;

#pragma omp parallel for
    for (size_t k = 0; k < count; k++) {
        if (options->mend != MEND_SOA) {
            particles.structures[k] = particle_at(k);
        } else {
            particles.x[k] = particle_at(k).x;
            particles.mass[k] = particle_at(k).mass;
        }
    }
    workload->items = blocks;
    workload->operations = count;
    return true;
}

static struct expectation expect(const void *data, size_t block)
{
    double moment = 0;

    (void)data;
    for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k++)
        moment += particle_at(k).mass * particle_at(k).x;
    return (struct expectation){.value = moment};
}

const struct kernel particles_kernel = {
    .name = "particles",
    .summary = "Two fields of an array of structures",
    .unit = "particles",
    .mends = MEND_BIT(SOA),
    .default_size = 2 << 20,
    .default_operations = 3e8,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(particles),
    .mended_loops = {[MEND_SOA] = FORM_LOOPS(particles_soa)},
    .expect = expect,
};
