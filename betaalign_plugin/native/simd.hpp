// Hot loops are written once, as portable code, and compiled here for each instruction set.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <vector>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace betaalign {

// Loops run in whole vectors, so their buffers are this much longer than their data.
constexpr int MAX_LANES = 16;

template <int N>
using Lanes = std::integral_constant<int, N>;

template <int L>
struct Floats {
    typedef float Vector __attribute__((vector_size(4 * L), aligned(4), may_alias));
};

// The vector that starts at a place of a table.
template <int L>
struct VectorAt {
    using Vector = typename Floats<L>::Vector;
    Vector& operator()(float* table, long place) const { return *(Vector*)(table + place); }
    const Vector& operator()(const float* table, long place) const { return *(const Vector*)(table + place); }
};

template <int L>
struct Ints {
    typedef int32_t Vector __attribute__((vector_size(4 * L), aligned(4), may_alias));
};

template <int L>
struct Shorts {
    typedef int16_t Vector __attribute__((vector_size(4 * L), aligned(2), may_alias));
};

template <int L>
long whole_vectors(long size) {
    return (size + L - 1) & -L;
}

// Starts on a cache line, and leaves new entries unset. glibc's own aligned blocks are slow, and fragment its heap.
template <class T>
struct AlignedAllocator {
    using value_type = T;
    static constexpr size_t LINE = 64;

    T* allocate(size_t count) {
        auto* block = static_cast<uint8_t*>(operator new(count * sizeof(T) + LINE));
        const uint8_t skipped = LINE - uintptr_t(block) % LINE;
        block[skipped - 1] = skipped;
        return reinterpret_cast<T*>(block + skipped);
    }
    void deallocate(T* values, size_t) {
        auto* start = reinterpret_cast<uint8_t*>(values);
        operator delete(start - start[-1]);
    }
    void construct(T*) {}
    bool operator==(AlignedAllocator) const { return true; }
    bool operator!=(AlignedAllocator) const { return false; }
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

// For scratch, whose contents may be lost.
template <class T>
void make_room(AlignedVector<T>& table, size_t size) {
    if (size <= table.size()) return;
    table = AlignedVector<T>();
    table.resize(size);
}

#if defined(__x86_64__)
inline int supported_lanes() {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 4;
    return __builtin_cpu_supports("avx512bw") ? 16 : 8;
}

template <class Loop>
__attribute__((target("avx512f,avx512bw,avx2,fma"), flatten)) void on_avx512(Loop& loop) {
    loop(Lanes<16>{});
}

template <class Loop>
__attribute__((target("avx2,fma"), flatten)) void on_avx2(Loop& loop) {
    loop(Lanes<8>{});
}

// Subnormal floats are a hundred times slower on some x86 processors, and too small to matter.
class FlushSubnormals {
    unsigned saved = _mm_getcsr();

public:
    FlushSubnormals() { _mm_setcsr(saved | 0x8040); }
    ~FlushSubnormals() { _mm_setcsr(saved); }
};
#else
inline int supported_lanes() { return 4; }
#endif

inline int active_lanes = supported_lanes();

// Call loop(lanes) with the widest vectors of this processor. Four lanes are SSE2 or NEON.
template <class Loop>
void vectorised(Loop loop) {
#if defined(__x86_64__)
    FlushSubnormals flush;
    if (active_lanes == 16) return on_avx512(loop);
    if (active_lanes == 8) return on_avx2(loop);
#endif
    loop(Lanes<4>{});
}

inline int32_t bits_of(float value) {
    int32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float float_of(int32_t bits) {
    float value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

// By value, unlike std::min and std::max, whose references keep loops from being vectorised.
template <class T>
T lesser(T a, T b) {
    return a < b ? a : b;
}

template <class T>
T greater(T a, T b) {
    return a > b ? a : b;
}

inline void add_scaled(const float* from, float weight, size_t count, float* to) {
#pragma omp simd
    for (size_t k = 0; k < count; ++k) to[k] += weight * from[k];
}

inline float norm_of(const float* values, int count) {
    // Several sums, since each waits for its last term.
    float sums[2 * MAX_LANES] = {}, squares = 1e-20f;
    int start = 0;
    for (; start + 2 * MAX_LANES <= count; start += 2 * MAX_LANES)
#pragma omp simd
        for (int k = 0; k < 2 * MAX_LANES; ++k) sums[k] += values[start + k] * values[start + k];
#pragma omp simd reduction(+ : squares)
    for (int k = 0; k < 2 * MAX_LANES; ++k) squares += sums[k];
    for (; start < count; ++start) squares += values[start] * values[start];
    return std::sqrt(squares);
}

inline void round_to_shorts(const float* values, int count, float scale, int16_t* integers) {
    for (int k = 0; k < count; ++k) integers[k] = int32_t(values[k] * scale + 32768.5f) - 32768;
}

// Zero where the result would be subnormal.
inline float power_of_two(int32_t exponent) { return float_of(greater(exponent + 127, 0) << 23); }

// The natural logarithm, within 0.006.
inline float rough_log(float value) {
    int32_t bits = bits_of(value);
    float mantissa = float(bits & 0x7fffff) * 0x1p-23f;
    return (float((bits >> 23) - 127) + mantissa * (1.3466f - 0.3466f * mantissa)) * 0.693147f;
}

// The exponential of a value between -80 and 80, to a few parts in a million.
inline float fast_exp(float value) {
    float twos = value * 1.44269504f;
    int32_t whole = int32_t(twos + 128.5f) - 128;
    float x = (twos - float(whole)) * 0.69314718f;
    return power_of_two(whole) * (1 + x * (1 + x * (1 / 2.f + x * (1 / 6.f + x * (1 / 24.f + x * (1 / 120.f))))));
}

}  // namespace betaalign
