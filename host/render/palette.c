#include "host/render/palette.h"

#include <math.h>

unsigned palette_heat(double fraction)
{
    static const unsigned stops[] = {0xfdf1bf, 0xfcc377, 0xf58c5a, 0xdc5268,
                                     0xa9327d, 0x6c2080, 0x2f1660};
    const unsigned last = sizeof stops / sizeof *stops - 1;
    double place = fmin(fmax(fraction, 0), 1) * last;
    unsigned below = (unsigned)fmin(place, last - 1), colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = stops[below] >> shift & 0xff, to = stops[below + 1] >> shift & 0xff;
        colour |= (unsigned)lround(from + (to - from) * (place - below)) << shift;
    }
    return colour;
}
