// High-scoring segment pairs, by seed and ungapped extension as in BLAST, for sequences too remote for anchors.
#pragma once

#include "hmm/anchors.hpp"
#include "simd.hpp"

namespace betaalign {

struct Odds {
    const float* table;  // codes by codes, of which the first are the states
    int codes, states;
};

// The heaviest chain of those that are unlikely to be chance.
inline std::vector<Anchor> chain_segment_pairs(const Sequence& a, const Sequence& b, const Odds& odds) {
    constexpr double SEEDS = 2e6;
    constexpr float DROP = 6, CHANCE_PAIRS = 4;  // in nats
    constexpr int PIECE = 16, MOST_COPIES = 256;
    const int length_a = a.size(), length_b = b.size();
    const int k = kmer_length(double(length_a) * length_b / SEEDS, odds.states);
    const float least = std::log(double(length_a) * length_b) - CHANCE_PAIRS;
    auto score = [&](int i, int j) { return rough_log(odds.table[a[i] * odds.codes + b[j]]); };
    auto extend = [&](int i, int j, int direction, float& total) {
        int kept = 0;
        float sum = 0, best = 0;
        for (int taken = 1; i >= 0 && j >= 0 && i < length_a && j < length_b && sum > best - DROP; ++taken) {
            sum += score(i, j);
            if (sum > best) {
                best = sum;
                kept = taken;
            }
            i += direction;
            j += direction;
        }
        total += best;
        return kept;
    };

    const KmerIndex index(b, odds.states, k);
    std::vector<int> reached(length_a + length_b);  // by diagonal
    std::vector<Match> points;                      // so that a chain can take part of a pair
    for_each_kmer(a, odds.states, k, [&](uint64_t kmer, int i) {
        auto [first, last] = index.find(kmer);
        if (last - first > MOST_COPIES) return;
        for (; first != last; ++first) {
            const int j = first->second, diagonal = i - j + length_b;
            if (i < reached[diagonal]) continue;
            float total = 0;
            const int before = extend(i - 1, j - 1, -1, total), after = extend(i, j, 1, total);
            reached[diagonal] = i + after;
            // Less than the whole score, so that a chain does not stray for pairs that barely pass.
            const float weight = (total - 0.8f * least) * PIECE / (before + after + 1);
            for (int along = -before; total >= least && along < after; along += PIECE)
                points.push_back({i + along, j + along, weight});
        }
    });
    sort_for_chain(points);
    std::vector<Anchor> chain;
    for (auto [i, j, weight] : heaviest_chain(points, length_b)) chain.push_back({i, j, 1});
    return chain;
}

}  // namespace betaalign
