#include "kernels/form.h"

const char *const form_names[] = {
    [FORM_SCALAR] = "scalar",
    [FORM_AVX2] = "avx2",
    [FORM_AVX512] = "avx512",
    [FORM_COUNT] = NULL,
};

const char *form_obstacle(enum form form)
{
#ifdef KERNEL_X86_FORMS
    if (form == FORM_AVX2 && !__builtin_cpu_supports("avx2"))
        return "this CPU lacks AVX2";
    if (form == FORM_AVX512 && !__builtin_cpu_supports("avx512f"))
        return "this CPU lacks AVX-512";
    return NULL;
#else
    return form == FORM_SCALAR ? NULL : "this build has only the plain loops";
#endif
}

enum form form_widest(void)
{
    enum form form = FORM_COUNT - 1;
    while (form_obstacle(form))
        form--;
    return form;
}
