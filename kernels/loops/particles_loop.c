#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(particles)(const void *data, size_t begin, size_t end)
{
    const struct particles_data *particles = data;
    const struct particle *all = particles->structures;
    vec_index apart = vec_multiples(sizeof *all / sizeof(double));

    for (size_t block = begin; block < end; block++) {
        vec moment = vec_zero();
        for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES) {
            vec x = vec_gather(&all[k].x, apart);
            vec mass = vec_gather(&all[k].mass, apart);
            moment += mass * x;
        }
        particles->moments[block] += vec_sum(moment);
    }
}

void VEC_NAME(particles_soa)(const void *data, size_t begin, size_t end)
{
    const struct particles_data *particles = data;

    for (size_t block = begin; block < end; block++) {
        vec moment = vec_zero();
        for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES)
            moment += vec_load(&particles->mass[k]) * vec_load(&particles->x[k]);
        particles->moments[block] += vec_sum(moment);
    }
}
