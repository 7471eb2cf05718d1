// A linear layer in 16-bit integers, which processors multiply about twice as fast as floats.
//
// Each row of inputs and each output's weights are scaled to a fixed Euclidean length. By the Cauchy-Schwarz
// inequality, no sum of their products can then overflow.
#pragma once

#include <cmath>
#include <vector>

#include "intrinsics.hpp"

namespace betaalign {

constexpr float INPUT_LENGTH = 24000, WEIGHT_LENGTH = 30000;  // a layer may read three rows of inputs at once
constexpr int TILE_ROWS = 6;

// Rounds a row to integers. Returns what one of them stands for.
inline float quantise(const float* values, int count, float length, int16_t* integers) {
    const float unit = norm_of(values, count) / length;
    round_to_shorts(values, count, 1 / unit, integers);
    return unit;
}

class Linear {
public:
    const int taps, inputs, outputs;  // the inputs are those of one tap
    const int pairs, stride;          // of inputs; and the outputs, in whole blocks

    // weights: outputs by taps by inputs.
    Linear(const float* weights, const float* given_bias, int taps, int inputs, int outputs)
        : taps(taps),
          inputs(inputs),
          outputs(outputs),
          pairs((inputs + 1) / 2),
          stride(whole_vectors<BLOCK>(outputs)),
          packed(size_t(stride) * taps * pairs * 2),
          units(stride),
          bias(stride) {
        std::vector<int16_t> own(taps * inputs);
        for (int output = 0; output < outputs; ++output) {
            units[output] = quantise(weights + own.size() * output, own.size(), WEIGHT_LENGTH, own.data());
            bias[output] = given_bias[output];
            for (int tap = 0; tap < taps; ++tap)
                for (int input = 0; input < inputs; ++input)
                    packed[place(output, tap * pairs + input / 2) + input % 2] = own[tap * inputs + input];
        }
    }

    // Rows of integers, each with its unit. They are read in whole tiles, and the taps lie `dilation` rows apart.
    struct Input {
        const int16_t* integers;
        const float* units;
        int rows, dilation;
    };

    // Adds to a table of rows by `stride`.
    template <int L>
    void add(Input input, float* table, Lanes<L> lanes) const {
        for (int first = 0; first < input.rows; first += CACHED_ROWS)
            for (int output = 0; output < outputs; output += 2 * L)
                for (int row = first; row < lesser(first + CACHED_ROWS, input.rows); row += TILE_ROWS)
                    add_tile(input, row, output, table, lanes);
    }

private:
    static constexpr int BLOCK = 2 * MAX_LANES, CACHED_ROWS = 40 * TILE_ROWS;

    std::vector<int16_t> packed;  // blocks of outputs by pairs of inputs by outputs by two
    std::vector<float> units, bias;

    size_t place(int output, int pair) const {
        return ((size_t(output / MAX_LANES) * taps * pairs + pair) * MAX_LANES + output % MAX_LANES) * 2;
    }

    template <int L>
    void add_tile(Input input, int first_row, int output, float* table, Lanes<L>) const {
        using Sums = typename Ints<L>::Vector;
        using Vector = typename Floats<L>::Vector;
        typedef int32_t Pair __attribute__((may_alias));
        Sums sums[TILE_ROWS][2] = {};
        const int16_t *left = &packed[place(output, 0)], *right = &packed[place(output + L, 0)];
        for (int tap = 0; tap < taps; ++tap) {
            const Pair* from =
                (const Pair*)input.integers + long(first_row + (tap - taps / 2) * input.dilation) * pairs;
            for (int pair = 0; pair < pairs; ++pair, left += 2 * MAX_LANES, right += 2 * MAX_LANES)
                for (int row = 0; row < TILE_ROWS; ++row) {
                    Sums inputs;
                    broadcast(from[row * pairs + pair], inputs);
                    add_pair_products(sums[row][0], inputs, Sums(*(const Sums*)left));
                    add_pair_products(sums[row][1], inputs, Sums(*(const Sums*)right));
                }
        }
        for (int row = 0; row < TILE_ROWS; ++row)
            for (int half = 0; half < 2; ++half) {
                const int at = output + half * L;
                const Vector scale = *(const Vector*)&units[at] * input.units[first_row + row];
                *(Vector*)&table[size_t(first_row + row) * stride + at] +=
                    __builtin_convertvector(sums[row][half], Vector) * scale + *(const Vector*)&bias[at];
            }
    }
};

}  // namespace betaalign
