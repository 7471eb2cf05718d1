// The one instruction that compilers do not find by themselves. The weights hold two 16-bit integers for each lane, and
// `inputs` holds two more. Both of their products are added to that lane of the sums.
#pragma once

#include "simd.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace betaalign {

template <int L>
struct Ints {
    typedef int32_t Vector __attribute__((vector_size(4 * L)));
};

#if defined(__x86_64__)
inline void add_pair_products(Ints<4>::Vector& sums, int32_t inputs, const int16_t* weights) {
    sums += Ints<4>::Vector(_mm_madd_epi16(_mm_set1_epi32(inputs), _mm_loadu_si128((const __m128i*)weights)));
}

__attribute__((target("avx2"))) inline void add_pair_products(Ints<8>::Vector& sums, int32_t inputs,
                                                              const int16_t* weights) {
    sums += Ints<8>::Vector(_mm256_madd_epi16(_mm256_set1_epi32(inputs), _mm256_loadu_si256((const __m256i*)weights)));
}

__attribute__((target("avx512bw"))) inline void add_pair_products(Ints<16>::Vector& sums, int32_t inputs,
                                                                  const int16_t* weights) {
    sums += Ints<16>::Vector(_mm512_madd_epi16(_mm512_set1_epi32(inputs), _mm512_loadu_si512(weights)));
}
#else
inline void add_pair_products(Ints<4>::Vector& sums, int32_t inputs, const int16_t* weights) {
    int16_t both[2];
    std::memcpy(both, &inputs, sizeof both);
    for (int lane = 0; lane < 4; ++lane) sums[lane] += both[0] * weights[2 * lane] + both[1] * weights[2 * lane + 1];
}
#endif

}  // namespace betaalign
