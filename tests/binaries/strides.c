/* Plain loops for compilers to vectorise. A name ends in what the code tells of its gathers. */

void field_strided_44(const float *restrict in, float *restrict out, const int *wanted, int count)
{
    for (int i = 0; i < count; i++)
        if (wanted[i])
            out[i] = in[i * 11];
}

void offset_strided_72(const double *restrict in, double *restrict out, unsigned count,
                       unsigned first)
{
    for (unsigned i = 0; i < count; i++)
        out[i] = 3 * in[9 * i + first] + 1;
}

void indexed_unknown(const double *restrict in, double *restrict out, const int *indices, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = 3 * in[3 * indices[i]] + 1;
}

int main(void)
{
    return 0;
}
