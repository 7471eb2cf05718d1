// The pair HMMs of a family.
#pragma once

#include <array>

#include "hmm/pair_hmm.hpp"
#include "hmm/posteriors.hpp"
#include "parallel.hpp"

namespace betaalign {

// A family with a model for some pairs of rows; if it is complete, for (0, 1), (0, 2), ..., (1, 2), ...
struct PairHmms {
    struct Pair {
        int a, b, table;
        std::array<float, GAP_KINDS + 1> weight;
    };

    std::vector<Row> sequences;
    std::vector<Pair> pairs;
    std::vector<float> odds;  // tables by codes by codes
    int codes, states;
    bool complete;
    int reach = 0;

    int rows() const { return sequences.size(); }
    int length(int row) const { return sequences[row].length(); }
    PairModel model(const Pair& pair) const {
        return {&odds[size_t(pair.table) * codes * codes], codes, states, pair.weight.data(), reach};
    }

    std::vector<RowTables> tables() const { return {sequences.begin(), sequences.end()}; }

    // Starting a thread costs more than a short family does.
    int useful_threads(int threads) const {
        double cells = 0;
        for (auto& pair : pairs) cells += double(length(pair.a)) * length(pair.b);
        return std::clamp<double>(cells / 3e5, 1, std::max(threads, 1));
    }
};

template <int L>
void add_matches(const Diagonal& diagonal, const Row& a, const Row& b, std::vector<Match>& matches, Lanes<L> lanes) {
    for_each_above(diagonal.match, diagonal.size, LEAST_POSTERIOR, lanes, [&](int k) {
        const int i = diagonal.first + k, j = diagonal.sum - i;
        if (i < a.length() && j < b.length()) matches.push_back({i, j, lesser(diagonal.match[k], 1.f)});
    });
}

}  // namespace betaalign
