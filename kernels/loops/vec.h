/* Vectors of doubles for one form, chosen by -DVEC_AVX512, -DVEC_AVX2 or neither. Arithmetic uses
 * C's operators. These are macros so that debug information gives each access the line of the loop
 * that uses it.
 *
 *   VEC_NAME(name)                  the loop's name in this form
 *   vec_first(count)                a mask of the first `count` lanes, for any count from 1
 *   vec_load, vec_store             whole vectors
 *   vec_load_index                  a whole vector of 32-bit indices
 *   vec_load_if, vec_load_index_if  zero in the lanes that are masked off, which are not read
 *   vec_gather_into(old, ...)       keeps `old` in the lanes that are masked off
 *   vec_gather_used(table, index)   zero in the lanes whose index is negative, which are not read
 *   vec_broadcast(value)            the value in every lane
 *   vec_multiples(n)                the indices 0, n, 2n...
 *   vec_keep(mask, value)           zeroes the lanes that are masked off
 *   vec_sum                         adds up the lanes
 *   vec_fix, vec_fix_both           emit nothing, but the operands are in registers of their own by
 *                                   here, and whatever uses them comes later
 *   VEC_INDEPENDENT                 says that the next loop may be vectorised */
#pragma once

#include "kernels/form.h"

#include <stdint.h>

#if defined(VEC_AVX512)

#include <immintrin.h>

typedef __m512d vec;
typedef __m256i vec_index;
typedef __mmask8 vec_mask;
enum { VEC_LANES = 8 };

#define VEC_NAME(name) name##_avx512
#define vec_zero() _mm512_setzero_pd()
#define vec_first(count) ((vec_mask)((count) < VEC_LANES ? (1U << (count)) - 1 : 0xff))
#define vec_load(from) _mm512_loadu_pd(from)
#define vec_store(to, value) _mm512_storeu_pd(to, value)
#define vec_load_index(from) _mm256_loadu_si256((const __m256i *)(from))
#define vec_load_if(mask, from) _mm512_maskz_loadu_pd(mask, from)
#define vec_load_index_if(mask, from) _mm512_castsi512_si256(_mm512_maskz_loadu_epi32(mask, from))
#define vec_gather_into(old, mask, table, index)                                                   \
    _mm512_mask_i32gather_pd(old, mask, index, table, 8)
#define vec_used(index) ((vec_mask)~_mm256_movemask_ps((__m256)(index)))
#define vec_broadcast(value) _mm512_set1_pd(value)
#define vec_multiples(n)                                                                           \
    _mm256_setr_epi32(0, n, 2 * (n), 3 * (n), 4 * (n), 5 * (n), 6 * (n), 7 * (n))
#define vec_scatter(table, index, value) _mm512_i32scatter_pd(table, index, value, 8)
#define vec_keep(mask, value) _mm512_maskz_mov_pd(mask, value)
#define vec_sum(value) _mm512_reduce_add_pd(value)
#define VEC_FIXED_OPERANDS(index, mask) "+x"(index), "+Yk"(mask)

#elif defined(VEC_AVX2)

#include <immintrin.h>

typedef __m256d vec;
typedef __m128i vec_index;
typedef __m256d vec_mask;
enum { VEC_LANES = 4 };

#define VEC_NAME(name) name##_avx2
#define vec_zero() _mm256_setzero_pd()
#define vec_first(count)                                                                           \
    ((vec_mask)(_mm256_setr_epi64x(0, 1, 2, 3) < _mm256_set1_epi64x((int64_t)(count))))
#define vec_load(from) _mm256_loadu_pd(from)
#define vec_store(to, value) _mm256_storeu_pd(to, value)
#define vec_load_index(from) _mm_loadu_si128((const __m128i *)(from))
#define vec_load_if(mask, from) _mm256_maskload_pd(from, (__m256i)(mask))
#define vec_narrow_mask(mask)                                                                      \
    _mm_packs_epi32(_mm256_castsi256_si128((__m256i)(mask)),                                       \
                    _mm256_extracti128_si256((__m256i)(mask), 1))
#define vec_load_index_if(mask, from) _mm_maskload_epi32(from, vec_narrow_mask(mask))
#define vec_gather_into(old, mask, table, index)                                                   \
    _mm256_mask_i32gather_pd(old, table, index, mask, 8)
#define vec_used(index) ((vec_mask)~_mm256_cvtepi32_epi64(index))
#define vec_broadcast(value) _mm256_set1_pd(value)
#define vec_multiples(n) _mm_setr_epi32(0, n, 2 * (n), 3 * (n))
/* AVX2 has no scatter instruction. */
#define vec_scatter(table, index, value)                                                           \
    ((table)[_mm_extract_epi32(index, 0)] = (value)[0],                                            \
     (table)[_mm_extract_epi32(index, 1)] = (value)[1],                                            \
     (table)[_mm_extract_epi32(index, 2)] = (value)[2],                                            \
     (table)[_mm_extract_epi32(index, 3)] = (value)[3])
#define vec_keep(mask, value) _mm256_and_pd(mask, value)
#define vec_sum(value) (((value)[0] + (value)[1]) + ((value)[2] + (value)[3]))
#define VEC_FIXED_OPERANDS(index, mask) "+x"(index), "+x"(mask)

#else

/* One lane: every loop becomes plain C. */
typedef double vec;
typedef int32_t vec_index;
typedef bool vec_mask;
enum { VEC_LANES = 1 };

#define VEC_NAME(name) name##_scalar
#define vec_zero() 0.0
#define vec_first(count) true
#define vec_load(from) (*(from))
#define vec_store(to, value) (*(to) = (value))
#define vec_load_index(from) (*(from))
#define vec_load_if(mask, from) ((void)(mask), *(from))
#define vec_load_index_if(mask, from) ((void)(mask), *(from))
#define vec_gather_into(old, mask, table, index) ((mask) ? (table)[index] : (old))
#define vec_used(index) ((index) >= 0)
#define vec_broadcast(value) (value)
#define vec_multiples(n) 0
#define vec_scatter(table, index, value) ((table)[index] = (value))
#define vec_keep(mask, value) ((void)(mask), (value))
#define vec_sum(value) (value)
#define VEC_FIXED_OPERANDS(index, mask) "+r"(index)

#endif

#define vec_all() vec_first(VEC_LANES)
#define vec_gather_if(mask, table, index) vec_gather_into(vec_zero(), mask, table, index)
#define vec_gather_used(table, index) vec_gather_if(vec_used(index), table, index)
#define vec_gather(table, index) vec_gather_if(vec_all(), table, index)

#ifdef KERNEL_X86_FORMS
#define vec_fix(value, index, mask)                                                                \
    __asm__ volatile("" : "+x"(value), VEC_FIXED_OPERANDS(index, mask))
#define vec_fix_both(one, other) __asm__ volatile("" : "+x"(one), "+x"(other))
#else
#define vec_fix(value, index, mask) ((void)0)
#define vec_fix_both(one, other) ((void)0)
#endif

#ifdef __INTEL_COMPILER
#define VEC_INDEPENDENT _Pragma("ivdep")
#else
#define VEC_INDEPENDENT
#endif
