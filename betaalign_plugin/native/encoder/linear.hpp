// A linear layer in 16-bit integers, which processors multiply about twice as fast as floats.
//
// Each row of inputs and each output's weights are scaled to a fixed Euclidean length. By the Cauchy-Schwarz
// inequality, no sum of their products can then overflow.
#pragma once

#include <cmath>
#include <vector>

#include "intrinsics.hpp"

namespace betaalign {

constexpr float LENGTH = 32000;
constexpr int TILE_ROWS = 6;

// Rounds a row to integers. Returns what one of them stands for.
inline float quantise(const float* values, int count, int16_t* integers) {
    const float unit = norm_of(values, count) / LENGTH;
    round_to_shorts(values, count, 1 / unit, integers);
    return unit;
}

// Rows of integers, each with its unit. They are read in whole tiles.
struct Rounded {
    int rows = 0, width = 0;
    AlignedVector<int16_t> integers;
    std::vector<float> units;

    void clear(int count, int inputs) {
        rows = count;
        width = inputs;
        integers.resize(size_t(rows + TILE_ROWS) * stride());
        units.resize(rows + TILE_ROWS);
        std::fill(integers.end() - TILE_ROWS * stride(), integers.end(), 0);
    }

    int stride() const { return width + width % 2; }

    void set(int row, const float* values) {
        int16_t* own = &integers[size_t(row) * stride()];
        own[stride() - 1] = 0;
        units[row] = quantise(values, width, own);
    }

    // From a table of rows by `stride`.
    void assign(const float* table, int count, size_t stride, int inputs) {
        clear(count, inputs);
        for (int row = 0; row < rows; ++row) set(row, table + row * stride);
    }
};

class Linear {
public:
    const int inputs, outputs;
    const int pairs, stride;  // of inputs; and the outputs, in whole blocks

    // weights: outputs by inputs.
    Linear(const float* weights, const float* given_bias, int inputs, int outputs)
        : inputs(inputs),
          outputs(outputs),
          pairs((inputs + 1) / 2),
          stride(whole_vectors<BLOCK>(outputs)),
          packed(size_t(stride) * pairs * 2, 0),
          units(stride),
          bias(stride) {
        std::vector<int16_t> own(inputs);
        for (int output = 0; output < outputs; ++output) {
            units[output] = quantise(weights + own.size() * output, inputs, own.data());
            bias[output] = given_bias[output];
            for (int input = 0; input < inputs; ++input) packed[place(output, input / 2) + input % 2] = own[input];
        }
    }

    // Writes or adds to a table of rows by `stride`, which has room for whole tiles.
    template <bool ADDS, int L>
    void apply(const Rounded& input, float* table, Lanes<L> lanes) const {
        for (int first = 0; first < input.rows; first += CACHED_ROWS)
            for (int output = 0; output < stride; output += 2 * L)
                for (int row = first; row < lesser(first + CACHED_ROWS, input.rows); row += TILE_ROWS)
                    apply_to_tile<ADDS>(input, row, output, table, lanes);
    }

private:
    static constexpr int BLOCK = 2 * MAX_LANES, CACHED_ROWS = 10 * TILE_ROWS;

    AlignedVector<int16_t> packed;  // blocks of outputs by pairs of inputs by outputs by two
    std::vector<float> units, bias;

    size_t place(int output, int pair) const {
        return ((size_t(output / MAX_LANES) * pairs + pair) * MAX_LANES + output % MAX_LANES) * 2;
    }

    template <bool ADDS, int L>
    void apply_to_tile(const Rounded& input, int first_row, int output, float* table, Lanes<L>) const {
        using Sums = typename Ints<L>::Vector;
        using Vector = typename Floats<L>::Vector;
        typedef int32_t Pair __attribute__((may_alias));
        Sums sums[TILE_ROWS][2] = {};
        const int16_t *left = &packed[place(output, 0)], *right = &packed[place(output + L, 0)];
        const Pair* from = (const Pair*)input.integers.data() + long(first_row) * pairs;
        for (int pair = 0; pair < pairs; ++pair, left += 2 * MAX_LANES, right += 2 * MAX_LANES)
            for (int row = 0; row < TILE_ROWS; ++row) {
                Sums both;
                broadcast(from[row * pairs + pair], both);
                add_pair_products(sums[row][0], both, Sums(*(const Sums*)left));
                add_pair_products(sums[row][1], both, Sums(*(const Sums*)right));
            }
        for (int row = 0; row < TILE_ROWS; ++row)
            for (int half = 0; half < 2; ++half) {
                const int at = output + half * L;
                const Vector scale = *(const Vector*)&units[at] * input.units[first_row + row];
                const Vector result =
                    __builtin_convertvector(sums[row][half], Vector) * scale + *(const Vector*)&bias[at];
                Vector& entry = *(Vector*)&table[size_t(first_row + row) * stride + at];
                entry = ADDS ? entry + result : result;
            }
    }
};

}  // namespace betaalign
