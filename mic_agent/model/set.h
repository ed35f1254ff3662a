/* One set of a cache or a TLB: eight ways, of which the least recently used is replaced. */
#pragma once

#include <emmintrin.h>
#include <stdbool.h>
#include <stdint.h>

enum { SET_WAYS = 8 };

/* All zeroes is an empty set, so no tag may be 0. */
struct set {
    _Alignas(64) uint32_t tags[SET_WAYS];
    uint64_t order; /* bit j of byte i: way i was used after way j */
    uint8_t states[SET_WAYS];
};

static const uint64_t SET_EVERY_BYTE = 0x0101010101010101;

/* The ways that hold the tag, as two bits each. */
static inline unsigned set_match(const struct set *set, uint32_t tag)
{
    const __m128i *tags = (const __m128i *)set->tags;
    __m128i wanted = _mm_set1_epi32((int)tag);
    return (unsigned)_mm_movemask_epi8(
        _mm_packs_epi32(_mm_cmpeq_epi32(tags[0], wanted), _mm_cmpeq_epi32(tags[1], wanted)));
}

static inline unsigned set_way(unsigned match)
{
    return (unsigned)__builtin_ctz(match) / 2;
}

static inline void set_touch(struct set *set, unsigned way)
{
    set->order = (set->order | 0xffULL << 8 * way) & ~(SET_EVERY_BYTE << way);
}

/* The first byte of the order that is 0. */
static inline unsigned set_oldest(const struct set *set)
{
    uint64_t zeroes = (set->order - SET_EVERY_BYTE) & ~set->order & SET_EVERY_BYTE << 7;
    return (unsigned)__builtin_ctzll(zeroes) / 8;
}

static inline void set_put(struct set *set, unsigned way, uint32_t tag, uint8_t state)
{
    set->tags[way] = tag;
    set->states[way] = state;
    set_touch(set, way);
}

/* Makes the tag the most recent, if it is there. */
static inline bool set_hit(struct set *set, uint32_t tag)
{
    unsigned match = set_match(set, tag);
    if (match)
        set_touch(set, set_way(match));
    return match;
}

/* Returns whether the tag was there. It is afterwards. */
static inline bool set_use(struct set *set, uint32_t tag)
{
    if (set_hit(set, tag))
        return true;
    set_put(set, set_oldest(set), tag, 0);
    return false;
}

/* Empties the tag's way, which becomes the next to be filled. Returns whether it was there. */
static inline bool set_remove(struct set *set, uint32_t tag)
{
    unsigned match = set_match(set, tag);
    if (match) {
        unsigned way = set_way(match);
        set->tags[way] = 0;
        set->order = (set->order | SET_EVERY_BYTE << way) & ~(0xffULL << 8 * way);
    }
    return match;
}
