// Chaining by sparse dynamic programming: the heaviest increasing subsequence, with a Fenwick tree.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "simd.hpp"

namespace betaalign {

struct Match {
    int mine, yours;
    float weight;
};

inline void sort_for_chain(std::vector<Match>& matches) {
    std::sort(matches.begin(), matches.end(),
              [](auto& x, auto& y) { return std::pair(x.mine, y.yours) < std::pair(y.mine, x.yours); });
}

// A chain's weight, which is not negative, and its last match. In one word, two are compared without a branch.
class ChainEnd {
public:
    ChainEnd() = default;
    ChainEnd(float weight, int last) : word(uint64_t(bits_of(weight)) << 32 | (last + 1)) {}

    float weight() const { return float_of(word >> 32); }
    int last() const { return int32_t(word) - 1; }
    void raise(ChainEnd other) { word = greater(word, other.word); }

private:
    uint64_t word = 0;
};

// The heaviest set of matches that rises on both sides. They come sorted by mine, and then by falling yours.
// Each gap costs `opening`, which settles ties.
inline std::vector<Match> heaviest_chain(const std::vector<Match>& matches, int width_yours, float opening = 0) {
    std::vector<ChainEnd> fenwick(width_yours + 1);
    auto best_before = [&](int yours) {
        ChainEnd best;
        for (; yours > 0; yours &= yours - 1) best.raise(fenwick[yours]);
        return best;
    };
    std::vector<int> previous(matches.size());
    std::vector<ChainEnd> latest(opening ? width_yours + 1 : 0);  // the last chain to end before each of yours
    for (int index = 0; index < int(matches.size()); ++index) {
        const auto [mine, yours, weight] = matches[index];
        ChainEnd best = best_before(yours);
        if (opening) {
            best = best.weight() >= opening ? ChainEnd(best.weight() - opening, best.last()) : ChainEnd();
            if (latest[yours].last() >= 0 && matches[latest[yours].last()].mine + 1 == mine) best.raise(latest[yours]);
        }
        previous[index] = best.last();
        const ChainEnd chain(best.weight() + weight, index);
        if (opening) latest[yours + 1] = chain;
        for (int node = yours + 1; node <= width_yours; node += node & -node) fenwick[node].raise(chain);
    }
    std::vector<Match> chain;
    for (int index = best_before(width_yours).last(); index >= 0; index = previous[index])
        chain.push_back(matches[index]);
    std::reverse(chain.begin(), chain.end());
    return chain;
}

}  // namespace betaalign
