// Sparse tables of the probability that two residues share a column.
#pragma once

#include <numeric>

#include "hmm/chain.hpp"

namespace betaalign {

constexpr float LEAST_POSTERIOR = 0.015f;

class Posteriors {
public:
    struct Entry {
        int yours;
        float probability;
    };
    struct Row {
        const Entry *first, *last;
        const Entry* begin() const { return first; }
        const Entry* end() const { return last; }
    };

    Posteriors() = default;

    // Has an empty row for the cursor past the last residue.
    Posteriors(const std::vector<Match>& matches, int length, bool mirrored)
        : starts(length + 3), entries(matches.size()) {
        for (auto& match : matches) ++starts[(mirrored ? match.yours : match.mine) + 2];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (auto [mine, yours, probability] : matches) {
            if (mirrored) std::swap(mine, yours);
            entries[starts[mine + 1]++] = {yours, probability};
        }
    }

    Row operator[](int mine) const { return {entries.data() + starts[mine], entries.data() + starts[mine + 1]}; }

private:
    std::vector<int> starts;
    std::vector<Entry> entries;
};

// One round of consistency for rows a and b: their matches by way of each third row, averaged by its weight.
inline std::vector<Match> consistent_matches(const std::vector<Posteriors>& tables, const std::vector<float>& weights,
                                             int a, int b, int length_a, int length_b) {
    const int rows = weights.size();
    std::vector<Match> matches;
    std::vector<float> sums(length_b);
    for (int mine = 0; mine < length_a; ++mine) {
        int first = length_b, last = -1;
        auto add = [&](Posteriors::Row row, float weight) {
            for (auto [yours, probability] : row) {
                sums[yours] += weight * probability;
                first = std::min(first, yours);
                last = std::max(last, yours);
            }
        };
        add(tables[a * rows + b][mine], weights[a] + weights[b]);
        for (int third = 0; third < rows; ++third)
            if (third != a && third != b)
                for (auto [theirs, probability] : tables[a * rows + third][mine])
                    add(tables[third * rows + b][theirs], weights[third] * probability);
        for (int yours = first; yours <= last; ++yours) {
            if (sums[yours] >= LEAST_POSTERIOR / 2) matches.push_back({mine, yours, sums[yours]});
            sums[yours] = 0;
        }
    }
    return matches;
}

}  // namespace betaalign
