#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(force)(const void *data, size_t begin, size_t end)
{
    const struct force_data *force = data;
    const int32_t *neighbours = force->neighbours;
    const double *x = force->x, *y = force->y, *z = force->z;

    for (size_t atom = begin; atom < end; atom++) {
        size_t list_end = force->list_start[atom + 1];
        double own_x = x[atom], own_y = y[atom], own_z = z[atom];
        vec sum_x = vec_zero(), sum_y = vec_zero(), sum_z = vec_zero();
        for (size_t k = force->list_start[atom]; k < list_end; k += VEC_LANES) {
            vec_mask live = vec_first(list_end - k);
            vec_index neighbour = vec_load_index_if(live, &neighbours[k]);
            vec dx = own_x - vec_gather_if(live, x, neighbour);
            vec dy = own_y - vec_gather_if(live, y, neighbour);
            vec dz = own_z - vec_gather_if(live, z, neighbour);
            vec inverse2 = vec_keep(live, 1.0 / (dx * dx + dy * dy + dz * dz));
            vec inverse6 = inverse2 * inverse2 * inverse2;
            vec strength = 48.0 * inverse6 * (inverse6 - 0.5) * inverse2;
            sum_x += strength * dx;
            sum_y += strength * dy;
            sum_z += strength * dz;
        }
        force->forces[3 * atom] += vec_sum(sum_x);
        force->forces[3 * atom + 1] += vec_sum(sum_y);
        force->forces[3 * atom + 2] += vec_sum(sum_z);
    }
}
