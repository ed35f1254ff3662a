#include "host/binary/lanes.h"

#include <string.h>

enum { VECTOR_SIZE = LANES_WORDS * LANES_WORD_SIZE, NO_LANE = -1 };

static unsigned words_of(unsigned start, unsigned size)
{
    return (size > LANES_WORD_SIZE ? 3U : 1U) << start / LANES_WORD_SIZE;
}

static uint64_t unsigned_part(uint64_t number, unsigned size)
{
    return number << (64 - 8 * size) >> (64 - 8 * size);
}

static int64_t signed_part(uint64_t number, unsigned size)
{
    return (int64_t)(number << (64 - 8 * size)) >> (64 - 8 * size);
}

static void set(struct lanes *value, unsigned size, unsigned lane, uint64_t number)
{
    memcpy((uint8_t *)value->words + lane * size, &number, size);
    value->known |= words_of(lane * size, size);
}

struct lanes lanes_of_bytes(const void *bytes, unsigned size)
{
    struct lanes value = {.known = (1U << (size + LANES_WORD_SIZE - 1) / LANES_WORD_SIZE) - 1,
                          .is_exact = true};
    memcpy(value.words, bytes, size);
    return value;
}

struct lanes lanes_repeat(uint64_t value, unsigned size)
{
    struct lanes result = {.is_exact = true};
    for (unsigned lane = 0; lane < VECTOR_SIZE / size; lane++)
        set(&result, size, lane, value);
    return result;
}

bool lanes_knows(const struct lanes *value, unsigned size, unsigned lane)
{
    return !(words_of(lane * size, size) & ~value->known);
}

int64_t lanes_get(const struct lanes *value, unsigned size, unsigned lane)
{
    uint64_t number = 0;
    memcpy(&number, (const uint8_t *)value->words + lane * size, size);
    return signed_part(number, size);
}

int64_t lanes_distance(const struct lanes *value, unsigned size, unsigned lane, unsigned from)
{
    return signed_part((uint64_t)lanes_get(value, size, lane) - lanes_get(value, size, from), size);
}

static int first_known(const struct lanes *value, unsigned size)
{
    for (unsigned lane = 0; lane < VECTOR_SIZE / size; lane++)
        if (lanes_knows(value, size, lane))
            return (int)lane;
    return NO_LANE;
}

static bool is_uniform(const struct lanes *value, unsigned size)
{
    int first = first_known(value, size);
    for (unsigned lane = first + 1; lane < VECTOR_SIZE / size; lane++)
        if (lanes_knows(value, size, lane) && lanes_distance(value, size, lane, first))
            return false;
    return true;
}

/* The lane that `picks` copies whole into this one. */
static int picked_lane(const uint8_t *picks, unsigned size, unsigned lane)
{
    unsigned words = size / LANES_WORD_SIZE, first = picks[lane * words];
    bool is_whole = first != LANES_NO_PICK && first % words == 0 &&
                    picks[lane * words + words - 1] == first + words - 1;
    return is_whole ? (int)(first / words) : NO_LANE;
}

struct lanes lanes_pick(const struct lanes *value, unsigned size, const uint8_t *picks)
{
    unsigned unit = value->is_exact ? LANES_WORD_SIZE : size;
    struct lanes result = {.is_exact = value->is_exact};
    for (unsigned lane = 0; lane < VECTOR_SIZE / unit; lane++) {
        int source = picked_lane(picks, unit, lane);
        if (source != NO_LANE && lanes_knows(value, unit, source))
            set(&result, unit, lane, lanes_get(value, unit, source));
    }
    if (result.known)
        return result;

    result.is_exact = false;
    int copied = picked_lane(picks, size, 0);
    for (unsigned lane = 0; copied != NO_LANE && lane < VECTOR_SIZE / size; lane++)
        if (picked_lane(picks, size, lane) == copied)
            set(&result, size, lane, 0);
    return result;
}

struct lanes lanes_unite(const struct lanes *a, const struct lanes *b)
{
    struct lanes result = *a;
    if (!a->is_exact || !b->is_exact) /* two unknown numbers need not be the same */
        return result;
    for (unsigned word = 0; word < LANES_WORDS; word++)
        if (lanes_knows(b, LANES_WORD_SIZE, word))
            set(&result, LANES_WORD_SIZE, word, b->words[word]);
    return result;
}

static uint64_t compute(enum lane_math math, unsigned size, uint64_t a, uint64_t b)
{
    bool shifts_all = b >= 8 * size;
    switch (math) {
    case LANES_ADD:
        return a + b;
    case LANES_SUBTRACT:
        return a - b;
    case LANES_MULTIPLY:
        return a * b;
    case LANES_SHIFT_LEFT:
        return shifts_all ? 0 : a << b;
    case LANES_SHIFT_RIGHT:
        return shifts_all ? 0 : unsigned_part(a, size) >> b;
    case LANES_SHIFT_SIGNED:
        return (int64_t)a >> (shifts_all ? 63 : b);
    case LANES_BLEND_HALVES:
        return (a & UINT32_MAX) | b >> 32 << 32;
    case LANES_AND:
        return a & b;
    case LANES_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

static bool is_constant_factor(const struct lanes *value, unsigned size)
{
    return value->is_exact && is_uniform(value, size);
}

/* Distances survive if no set bit of theirs is shifted out. Lanes that lie close have the same
 * upper half, which is how AVX2 code multiplies 64-bit indices. */
static struct lanes shift_distances(const struct lanes *value, unsigned size, uint64_t count)
{
    const int64_t close = 1 << 20, far_from_wrapping = 1LL << (8 * size - 12);
    struct lanes result = {0};
    int first = first_known(value, size);
    for (unsigned lane = 0; lane < VECTOR_SIZE / size && count < 8 * size; lane++) {
        if (!lanes_knows(value, size, lane))
            continue;
        int64_t distance = lanes_distance(value, size, lane, first);
        if (count >= 32 && distance > -close && distance < close)
            set(&result, size, lane, 0);
        else if (distance > -far_from_wrapping && distance < far_from_wrapping &&
                 (uint64_t)distance % (1ULL << count) == 0)
            set(&result, size, lane, distance >> count);
    }
    return result;
}

/* Compilers widen a 32-bit index by giving all its lanes the same upper half. */
static bool widens(enum lane_math math, unsigned size, const struct lanes *b)
{
    if (size == LANES_WORD_SIZE || !is_uniform(b, size))
        return false;
    return math == LANES_BLEND_HALVES ||
           (math == LANES_AND && b->is_exact && lanes_get(b, size, 0) == UINT32_MAX);
}

struct lanes lanes_apply(enum lane_math math, unsigned size, const struct lanes *a,
                         const struct lanes *b)
{
    struct lanes result = {.is_exact = a->is_exact && b->is_exact};
    bool scales = math == LANES_MULTIPLY || math == LANES_SHIFT_LEFT;
    bool keeps_form = result.is_exact || math == LANES_ADD || math == LANES_SUBTRACT ||
                      (scales && is_constant_factor(b, size)) ||
                      (math == LANES_MULTIPLY && is_constant_factor(a, size)) ||
                      (is_uniform(a, size) && is_uniform(b, size));
    if (keeps_form) {
        for (unsigned lane = 0; lane < VECTOR_SIZE / size; lane++)
            if (lanes_knows(a, size, lane) && lanes_knows(b, size, lane))
                set(&result, size, lane,
                    compute(math, size, lanes_get(a, size, lane), lanes_get(b, size, lane)));
    } else if ((math == LANES_SHIFT_RIGHT || math == LANES_SHIFT_SIGNED) &&
               is_constant_factor(b, size) && lanes_knows(b, size, 0)) {
        result = shift_distances(a, size, lanes_get(b, size, 0));
        result.known &= b->known;
    } else if (widens(math, size, b) && lanes_knows(b, size, 0)) {
        result = lanes_resize(a, LANES_WORD_SIZE, size, size, false);
        result.known &= b->known;
        result.is_exact = false;
    }
    return result;
}

struct lanes lanes_resize(const struct lanes *value, unsigned from, unsigned step, unsigned to,
                          bool is_signed)
{
    struct lanes result = {.is_exact = value->is_exact};
    int first = NO_LANE;
    for (unsigned lane = 0; lane < VECTOR_SIZE / (step > to ? step : to); lane++) {
        unsigned element = lane * step / from;
        if (!lanes_knows(value, from, element))
            continue;
        first = first == NO_LANE ? (int)element : first;
        uint64_t number = lanes_get(value, from, element);
        if (value->is_exact)
            set(&result, to, lane, is_signed ? number : unsigned_part(number, from));
        else if (from >= LANES_WORD_SIZE)
            set(&result, to, lane, lanes_distance(value, from, element, first));
    }
    return result;
}

bool lanes_join(struct lanes *value, const struct lanes *other, unsigned size)
{
    struct lanes gaps = lanes_apply(LANES_SUBTRACT, size, value, other);
    int first = first_known(&gaps, size);
    bool is_exact = first != NO_LANE && gaps.is_exact && lanes_get(&gaps, size, first) == 0;
    unsigned known = 0;
    for (unsigned lane = 0; lane < VECTOR_SIZE / size; lane++)
        if (lanes_knows(&gaps, size, lane) && !lanes_distance(&gaps, size, lane, first))
            known |= words_of(lane * size, size);
    bool changes = known != value->known || is_exact != value->is_exact;
    value->known = known;
    value->is_exact = is_exact;
    return changes;
}
