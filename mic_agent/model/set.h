/* One set of a cache or a TLB: eight ways in the order of their use, the latest first. */
#pragma once

#include <emmintrin.h>
#include <stdbool.h>
#include <stdint.h>

enum { SET_WAYS = 8, SET_OLDEST = SET_WAYS - 1 };

/* The low bits of a line's number only choose its set, so a way keeps the line's state there. Tags
 * are compared without them. */
enum { SET_STATE = 63 };

typedef int32_t set_half __attribute__((vector_size(16)));

/* All zeroes is an empty set, so no tag may be 0. */
struct set {
    union {
        _Alignas(32) uint32_t ways[SET_WAYS];
        set_half halves[2];
    };
};

static inline uint32_t set_entry(uint32_t tag, unsigned state)
{
    return (tag & ~SET_STATE) | state;
}

static inline __m128i set_compare(const struct set *set, uint32_t tag)
{
    int32_t wanted = (int32_t)(tag | SET_STATE);
    return _mm_packs_epi32((__m128i)((set->halves[0] | SET_STATE) == wanted),
                           (__m128i)((set->halves[1] | SET_STATE) == wanted));
}

/* The ways that hold the tag, as two bits each. */
static inline unsigned set_match(const struct set *set, uint32_t tag)
{
    return (unsigned)_mm_movemask_epi8(set_compare(set, tag));
}

static inline bool set_either_holds(const struct set *one, const struct set *other, uint32_t tag)
{
    return _mm_movemask_epi8(set_compare(one, tag) | set_compare(other, tag));
}

static inline unsigned set_way(unsigned match)
{
    return (unsigned)__builtin_ctz(match) / 2;
}

/* Drops what the way holds, and makes the entry the latest. */
static inline void set_put(struct set *set, unsigned way, uint32_t entry)
{
    __m128i low = (__m128i)set->halves[0], high = (__m128i)set->halves[1];
    set_half moved[] = {(set_half)(_mm_slli_si128(low, 4) | _mm_cvtsi32_si128((int)entry)),
                        (set_half)(_mm_slli_si128(high, 4) | _mm_srli_si128(low, 12))};
    static const int32_t ramp[2 * SET_WAYS] = {[SET_WAYS... 2 * SET_WAYS - 1] = -1};
    set_half stays[2]; /* the ways after this one */
    __builtin_memcpy(stays, ramp + SET_OLDEST - way, sizeof stays);
    set->halves[0] = (set->halves[0] & stays[0]) | (moved[0] & ~stays[0]);
    set->halves[1] = (set->halves[1] & stays[1]) | (moved[1] & ~stays[1]);
}

static inline bool set_is_latest(const struct set *set, uint32_t tag)
{
    return (set->ways[0] ^ tag) <= SET_STATE;
}

/* Makes the tag the latest, if it is there. */
static inline bool set_hit(struct set *set, uint32_t tag)
{
    unsigned match = set_match(set, tag);
    if (match)
        set_put(set, set_way(match), set->ways[set_way(match)]);
    return match;
}

/* Returns whether the tag was there. It is afterwards. */
static inline bool set_use(struct set *set, uint32_t tag)
{
    if (set_is_latest(set, tag) || set_hit(set, tag))
        return true;
    set_put(set, SET_OLDEST, set_entry(tag, 0));
    return false;
}

/* Empties the tag's way, which becomes the next to be filled. Returns whether it was there. */
static inline bool set_remove(struct set *set, uint32_t tag)
{
    unsigned match = set_match(set, tag);
    if (!match)
        return false;
    for (unsigned way = set_way(match); way < SET_OLDEST; way++)
        set->ways[way] = set->ways[way + 1];
    set->ways[SET_OLDEST] = 0;
    return true;
}
