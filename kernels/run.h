/* Sets a kernel up, times it and checks it. */
#pragma once

#include "kernels/failure.h"
#include "kernels/options.h"

struct outcome {
    int threads;
    size_t passes;
    double seconds;    /* without set-up and check */
    double operations; /* of all passes */
    double checksum;
};

/* A wrong result is a failure. */
bool run_kernel(const struct options *options, struct outcome *outcome, struct failure *failure);
