#include "host/base/bytes.h"

#include <immintrin.h>

#include "mic_agent/varint.h"

enum { WINDOW = 32, STRIDE = 8, STRIDE_NUMBERS = 4, SHORT_NUMBER = sizeof(uint32_t) };

/* A bit for each byte of the window that ends a number. */
static inline uint32_t find_ends(const uint8_t *window)
{
    const __m128i *halves = (const __m128i *)window;
    return ~(_mm_movemask_epi8(_mm_loadu_si128(halves)) |
             (uint32_t)_mm_movemask_epi8(_mm_loadu_si128(halves + 1)) << WINDOW / 2);
}

/* For each way in which numbers can end in eight bytes: the short ones that those begin with. */
static struct stride {
    uint8_t sources[STRIDE_NUMBERS][SHORT_NUMBER]; /* a shuffle that gives each number a lane */
    uint8_t count, size;
} strides[1 << STRIDE];

__attribute__((constructor)) static void plan_strides(void)
{
    for (unsigned ends = 0; ends < G_N_ELEMENTS(strides); ends++) {
        struct stride *stride = &strides[ends];
        memset(stride->sources, 0xff, sizeof stride->sources);
        for (unsigned rest = ends; rest && stride->count < STRIDE_NUMBERS; stride->count++) {
            unsigned length = __builtin_ctz(rest) + 1;
            if (length > SHORT_NUMBER)
                break;
            for (unsigned i = 0; i < length; i++)
                stride->sources[stride->count][i] = stride->size++;
            rest >>= length;
        }
    }
}

/* Takes short numbers from the start of a window, and returns how many. With their ends known
 * beforehand, no branch depends on a length. It may write as many values as the window has bytes.
 */
__attribute__((target("ssse3"))) static size_t take_window(struct cursor *cursor, uint64_t *values)
{
    const __m128i zero = _mm_setzero_si128(), low_bits = _mm_set1_epi8(0x7f);
    const uint8_t *at = cursor->at;
    uint64_t *out = values;
    for (uint32_t ends = find_ends(at), turn = 0; turn < WINDOW / STRIDE; turn++) {
        const struct stride *stride = &strides[(uint8_t)ends];
        __m128i bytes = _mm_shuffle_epi8(_mm_loadl_epi64((const __m128i *)at),
                                         _mm_loadu_si128((const __m128i *)stride->sources));
        __m128i pairs = _mm_maddubs_epi16(_mm_set1_epi16((short)(1 | 1 << 7 << 8)),
                                          _mm_and_si128(bytes, low_bits));
        __m128i numbers = _mm_madd_epi16(pairs, _mm_set1_epi32(1 | 1 << 14 << 16));
        _mm_storeu_si128((__m128i *)out, _mm_unpacklo_epi32(numbers, zero));
        _mm_storeu_si128((__m128i *)out + 1, _mm_unpackhi_epi32(numbers, zero));
        out += stride->count;
        at += stride->size;
        ends >>= stride->size;
    }
    cursor->at = at;
    return out - values;
}

__attribute__((target("ssse3"), flatten)) static size_t
take_short_numbers(struct cursor *cursor, uint64_t *values, size_t count)
{
    struct cursor local = *cursor; /* so that the loop keeps it in registers */
    size_t done = 0;
    for (size_t taken = 1; taken && count - done >= WINDOW && cursor_left(&local) >= WINDOW;
         done += taken)
        taken = take_window(&local, values + done);
    *cursor = local;
    return done;
}

void cursor_numbers(struct cursor *cursor, uint64_t *values, size_t count)
{
    for (size_t done = 0; done < count;) {
        if (__builtin_cpu_supports("ssse3"))
            done += take_short_numbers(cursor, values + done, count - done);
        values[done++] = cursor_number(cursor);
    }
}

void cursor_skip_numbers(struct cursor *cursor, size_t count)
{
    for (; count > WINDOW && cursor_left(cursor) >= WINDOW; cursor->at += WINDOW) {
        uint32_t ends = find_ends(cursor->at);
        count -= ends == UINT32_MAX ? WINDOW : __builtin_popcount(ends);
    }
    for (; count && !cursor->failed; count--)
        cursor_number(cursor);
}

bool cursor_copy(struct cursor *cursor, void *to, size_t size)
{
    if (size > cursor_left(cursor)) {
        memset(to, 0, size);
        return cursor_fail(cursor);
    }
    memcpy(to, cursor->at, size);
    cursor->at += size;
    return true;
}

const char *cursor_string(struct cursor *cursor, GStringChunk *strings)
{
    uint64_t length = cursor_number(cursor);
    if (length > cursor_left(cursor))
        length = cursor_fail(cursor);
    cursor->at += length;
    return g_string_chunk_insert_len(strings, (const char *)cursor->at - length,
                                     (gssize)MIN(length, BYTES_STRING_LIMIT));
}

void bytes_add_number(GByteArray *bytes, uint64_t value)
{
    uint8_t encoded[VARINT_LIMIT];
    g_byte_array_append(bytes, encoded, varint_put(encoded, value) - encoded);
}

void bytes_add_string(GByteArray *bytes, const char *text)
{
    size_t length = text ? strnlen(text, BYTES_STRING_LIMIT) : 0;
    bytes_add_number(bytes, length);
    g_byte_array_append(bytes, (const uint8_t *)text, length);
}
