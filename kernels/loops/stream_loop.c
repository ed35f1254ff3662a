#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(stream)(const void *data, size_t begin, size_t end)
{
    const struct stream_data *stream = data;
    const double *b = stream->b, *c = stream->c;
    double *a = stream->a, scale = stream->scale;

    VEC_INDEPENDENT
    for (size_t k = begin * BLOCK; k < end * BLOCK; k += VEC_LANES)
        vec_store(&a[k], vec_load(&b[k]) + scale * vec_load(&c[k]));
}
