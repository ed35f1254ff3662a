/* The heat scales. Lightness runs one way in each, so it reads with any colour vision and in grey.
 */
#pragma once

enum { HEAT_LEVELS = 10 };

/* Which tenth of `largest` a value lies in, from 0. */
static inline int palette_level(double value, double largest)
{
    double level = value / largest * HEAT_LEVELS;
    return level < HEAT_LEVELS ? (int)level : HEAT_LEVELS - 1;
}

/* Dark violet through green to yellow, among a terminal's 256 colours. */
static inline int palette_terminal_colour(int level)
{
    static const int colours[HEAT_LEVELS] = {53, 54, 60, 24, 30, 36, 71, 113, 184, 226};
    return colours[level];
}

/* For paper and the page: 0xRRGGBB, from pale yellow at 0 through red to dark violet at 1. */
unsigned palette_heat(double fraction);

enum { SERIES_COLOURS = 6 };

/* For lines on white, 0xRRGGBB: Okabe and Ito's, which differ for any colour vision. */
static inline unsigned palette_series(unsigned index)
{
    static const unsigned colours[SERIES_COLOURS] = {0x0072b2, 0xd55e00, 0x009e73,
                                                     0xcc79a7, 0xe69f00, 0x56b4e9};
    return colours[index % SERIES_COLOURS];
}
