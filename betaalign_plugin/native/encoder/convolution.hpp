// A dilated convolution of three taps, with a ReLU. By Winograd's F(4, 3), as in Lavin and Gray (2016), four residues
// take six products of a matrix in place of twelve.
#pragma once

#include <array>

#include "encoder/linear.hpp"

namespace betaalign {

class Convolution {
public:
    static constexpr int TAPS = 3, GROUP = 4, TERMS = GROUP + TAPS - 1;

    // The tables of one thread.
    struct Scratch {
        std::vector<int> firsts;  // of each group's residues, which lie a dilation apart
        std::array<Rounded, TERMS> inputs;
        AlignedVector<float> rows, products;
    };

    // weights: outputs by taps by inputs.
    Convolution(const float* weights, const float* bias, int inputs, int outputs, int dilation) : dilation(dilation) {
        constexpr float OF_TAPS[TERMS][TAPS] = {{1 / 4.f, 0, 0},
                                                {-1 / 6.f, -1 / 6.f, -1 / 6.f},
                                                {-1 / 6.f, 1 / 6.f, -1 / 6.f},
                                                {1 / 24.f, 1 / 12.f, 1 / 6.f},
                                                {1 / 24.f, -1 / 12.f, 1 / 6.f},
                                                {0, 0, 1}};
        const std::vector<float> none(outputs);
        for (int term = 0; term < TERMS; ++term) {
            std::vector<float> mixed(size_t(outputs) * inputs);
            for (size_t output = 0; output < size_t(outputs); ++output)
                for (int tap = 0; tap < TAPS; ++tap)
                    add_scaled(weights + (output * TAPS + tap) * inputs, OF_TAPS[term][tap], inputs,
                               &mixed[output * inputs]);
            terms.emplace_back(mixed.data(), term == 1 ? bias : none.data(), inputs, outputs);  // every result has it
        }
    }

    int outputs() const { return terms[0].outputs; }

    // From a table of residues by `stride`, each of which has a factor, and past whose ends there are zeros.
    template <int L>
    void apply(const float* table, int stride, const std::vector<float>& factors, Scratch& scratch, Rounded& results,
               Lanes<L> lanes) const {
        const int length = factors.size();
        scratch.firsts.clear();
        for (int start = 0; start < length; start += GROUP * dilation)
            for (int first = start; first < lesser(start + dilation, length); ++first) scratch.firsts.push_back(first);
        make_room(scratch.rows, TERMS * greater(stride, terms[0].stride));
        mix_inputs(table, stride, factors, scratch);
        const size_t size = (scratch.firsts.size() + TILE_ROWS) * terms[0].stride;
        make_room(scratch.products, TERMS * size);
        for (int term = 0; term < TERMS; ++term)
            terms[term].apply<false>(scratch.inputs[term], &scratch.products[term * size], lanes);
        results.clear(length, outputs());
        mix_products(size, scratch, results);
    }

private:
    int dilation;
    std::vector<Linear> terms;

    void mix_inputs(const float* table, long stride, const std::vector<float>& factors, Scratch& scratch) const {
        for (Rounded& input : scratch.inputs) input.clear(scratch.firsts.size(), terms[0].inputs);
        float* mixed = scratch.rows.data();
        for (size_t group = 0; group < scratch.firsts.size(); ++group) {
            const float* row[TERMS];
            float factor[TERMS];
            for (int k = 0; k < TERMS; ++k) {
                const size_t residue = scratch.firsts[group] + (k - 1) * dilation;
                row[k] = residue < factors.size() ? table + residue * stride : table;
                factor[k] = residue < factors.size() ? factors[residue] : 0;
            }
#pragma omp simd
            for (long k = 0; k < stride; ++k) {
                const float a = row[0][k] * factor[0], b = row[1][k] * factor[1], c = row[2][k] * factor[2];
                const float d = row[3][k] * factor[3], e = row[4][k] * factor[4], f = row[5][k] * factor[5];
                mixed[k] = 4 * a - 5 * c + e;
                mixed[stride + k] = (e - 4 * c) + (d - 4 * b);
                mixed[2 * stride + k] = (e - 4 * c) - (d - 4 * b);
                mixed[3 * stride + k] = (e - c) + 2 * (d - b);
                mixed[4 * stride + k] = (e - c) - 2 * (d - b);
                mixed[5 * stride + k] = 4 * b - 5 * d + f;
            }
            for (int term = 0; term < TERMS; ++term) scratch.inputs[term].set(group, mixed + term * stride);
        }
    }

    void mix_products(long size, Scratch& scratch, Rounded& results) const {
        const long stride = terms[0].stride;
        float* mixed = scratch.rows.data();
        for (size_t group = 0; group < scratch.firsts.size(); ++group) {
            const float* own = &scratch.products[group * stride];
#pragma omp simd
            for (long k = 0; k < stride; ++k) {
                const float b = own[size + k], c = own[2 * size + k], d = own[3 * size + k], e = own[4 * size + k];
                mixed[k] = greater(own[k] + (b + c) + (d + e), 0.f);
                mixed[stride + k] = greater((b - c) + 2 * (d - e), 0.f);
                mixed[2 * stride + k] = greater((b + c) + 4 * (d + e), 0.f);
                mixed[3 * stride + k] = greater((b - c) + 8 * (d - e) + own[5 * size + k], 0.f);
            }
            for (int k = 0, residue = scratch.firsts[group]; k < GROUP && residue < results.rows; residue += dilation)
                results.set(residue, mixed + k++ * stride);
        }
    }
};

}  // namespace betaalign
