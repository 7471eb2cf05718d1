// How the embeddings of two rows should change for their true alignment to be more probable.
#pragma once

#include "hmm/pair_hmm.hpp"

namespace betaalign {

// Adds `sign` times the gradient of the log weight of all paths, which it returns.
inline double add_gradient(PairHmm& hmm, const Row& a, const Row& b, const PairModel& model, float sign, float* of_a,
                           float* of_b) {
    const int channels = a.channels();
    auto add_gap = [&](const Row& row, float* gradient, int kind, int cursor, float mass) {
        if (cursor > 0) gradient[(cursor - 1) * channels + GAP_AFTER + kind] += mass;
        if (cursor < row.length()) gradient[cursor * channels + GAP_BEFORE + kind] += mass;
    };
    return hmm.run<NEXT_STEPS>(a, b, model, [&](const Diagonal& diagonal, auto lanes) {
        for_each_above(diagonal.boundary, diagonal.size, 1e-5f, lanes, [&](int k) {
            const int i = diagonal.first + k, j = diagonal.sum - i;
            auto mass = [&](int step) { return sign * diagonal.boundary[k] * diagonal.share[step][k]; };
            for (int kind = 0; kind < GAP_KINDS; ++kind) {
                add_gap(b, of_b, kind, j, mass(ONLY_A + kind));
                add_gap(a, of_a, kind, i, mass(ONLY_B + kind));
            }
            if (i == a.length() || j == b.length()) return;
            const float match = mass(MATCH), *mine = a.embedding_of(i), *yours = b.embedding_of(j);
            float *to_mine = of_a + i * channels, *to_yours = of_b + j * channels;
            to_mine[MATCH_BIAS] += match;
            to_yours[MATCH_BIAS] += match;
#pragma omp simd
            for (int channel = EMBEDDING; channel < channels; ++channel) {
                to_mine[channel] += match * yours[channel];
                to_yours[channel] += match * mine[channel];
            }
        });
    });
}

// From each residue's true column, or Truth::UNKNOWN or Truth::FOREIGN.
inline std::vector<int> partners_of(const std::vector<int>& mine, const std::vector<int>& yours) {
    std::vector<int> partners;
    size_t j = 0;
    for (int column : mine) {
        while (j < yours.size() && column >= 0 && yours[j] < column) ++j;
        partners.push_back(column < 0 ? column : j < yours.size() && yours[j] == column ? int(j) : Truth::UNKNOWN);
    }
    return partners;
}

// The log weight of all paths, less that with the truth's tilt, plus the most that the tilt could bring. With a steep
// one, that is minus the log probability of the true alignment; a gentle one forgives errors in it. Adds its gradient.
inline double add_loss(PairHmm& hmm, const Row& a, const Row& b, PairModel model, const Truth& truth, float* of_a,
                       float* of_b) {
    const double all = add_gradient(hmm, a, b, model, 1, of_a, of_b);
    model.truth = &truth;
    const int matches = std::count_if(truth.of_a.begin(), truth.of_a.end(), [](int partner) { return partner >= 0; });
    return all - add_gradient(hmm, a, b, model, -1, of_a, of_b) + matches * std::log(truth.tilt);
}

}  // namespace betaalign
