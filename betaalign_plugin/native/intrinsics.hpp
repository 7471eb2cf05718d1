// The instructions that compilers do not find by themselves.
//
// add_pair_products: each lane of either factor holds two 16-bit integers, and both of their products are added to that
// lane of the sums. lanes_above: a bit for each value that is greater than the floor.
#pragma once

#include "simd.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace betaalign {

#if defined(__x86_64__)
inline void add_pair_products(Ints<4>::Vector& sums, const Ints<4>::Vector& a, const Ints<4>::Vector& b) {
    sums += Ints<4>::Vector(_mm_madd_epi16(__m128i(a), __m128i(b)));
}

__attribute__((target("avx2"))) inline void add_pair_products(Ints<8>::Vector& sums, const Ints<8>::Vector& a,
                                                              const Ints<8>::Vector& b) {
    sums += Ints<8>::Vector(_mm256_madd_epi16(__m256i(a), __m256i(b)));
}

__attribute__((target("avx512bw"))) inline void add_pair_products(Ints<16>::Vector& sums, const Ints<16>::Vector& a,
                                                                  const Ints<16>::Vector& b) {
    sums += Ints<16>::Vector(_mm512_madd_epi16(__m512i(a), __m512i(b)));
}

inline void broadcast(int32_t value, Ints<4>::Vector& lanes) { lanes = Ints<4>::Vector(_mm_set1_epi32(value)); }

__attribute__((target("avx2"))) inline void broadcast(int32_t value, Ints<8>::Vector& lanes) {
    lanes = Ints<8>::Vector(_mm256_set1_epi32(value));
}

__attribute__((target("avx512f"))) inline void broadcast(int32_t value, Ints<16>::Vector& lanes) {
    lanes = Ints<16>::Vector(_mm512_set1_epi32(value));
}

inline unsigned lanes_above(const float* values, float floor, Lanes<4>) {
    return _mm_movemask_ps(_mm_cmpgt_ps(_mm_loadu_ps(values), _mm_set1_ps(floor)));
}

__attribute__((target("avx2"))) inline unsigned lanes_above(const float* values, float floor, Lanes<8>) {
    return _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(values), _mm256_set1_ps(floor), _CMP_GT_OQ));
}

__attribute__((target("avx512f"))) inline unsigned lanes_above(const float* values, float floor, Lanes<16>) {
    return _mm512_cmp_ps_mask(_mm512_loadu_ps(values), _mm512_set1_ps(floor), _CMP_GT_OQ);
}
#else
inline void add_pair_products(Ints<4>::Vector& sums, const Ints<4>::Vector& a, const Ints<4>::Vector& b) {
    const auto mine = Shorts<4>::Vector(a), yours = Shorts<4>::Vector(b);
    for (int k = 0; k < 8; ++k) sums[k / 2] += mine[k] * yours[k];
}

inline void broadcast(int32_t value, Ints<4>::Vector& lanes) { lanes = Ints<4>::Vector{} + value; }

inline unsigned lanes_above(const float* values, float floor, Lanes<4>) {
    unsigned bits = 0;
    for (int lane = 0; lane < 4; ++lane) bits |= unsigned(values[lane] > floor) << lane;
    return bits;
}
#endif

// Calls visit(start, bits) for each 64 values of which some are above the floor. Reads whole vectors.
template <int L, class Visit>
void for_words_above(const float* values, int size, float floor, Lanes<L> lanes, Visit visit) {
    for (int start = 0; start < size; start += 64) {
        const int count = lesser(size - start, 64);
        uint64_t bits = 0;
        for (int k = 0; k < count; k += L) bits |= uint64_t(lanes_above(values + start + k, floor, lanes)) << k;
        if (bits &= ~uint64_t(0) >> (64 - count)) visit(start, bits);
    }
}

// Calls visit(place) for each value above the floor.
template <int L, class Visit>
void for_each_above(const float* values, int size, float floor, Lanes<L> lanes, Visit visit) {
    for_words_above(values, size, floor, lanes, [&](int start, uint64_t bits) {
        for (; bits; bits &= bits - 1) visit(start + __builtin_ctzll(bits));
    });
}

// The entries from first to last hold every value above a floor; none does if first > last.
struct Span {
    int first, last;
};

template <int L>
Span span_above(const float* values, int size, float floor, Lanes<L> lanes) {
    Span span{size, -1};
    for_words_above(values, size, floor, lanes, [&](int start, uint64_t bits) {
        span = {lesser(span.first, start + __builtin_ctzll(bits)), start + 63 - __builtin_clzll(bits)};
    });
    return span;
}

}  // namespace betaalign
