// Chaining by sparse dynamic programming: the heaviest increasing subsequence, with a Fenwick tree.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

namespace betaalign {

struct Match {
    int mine, yours;
    float weight;
};

inline void sort_for_chain(std::vector<Match>& matches) {
    std::sort(matches.begin(), matches.end(),
              [](auto& x, auto& y) { return std::pair(x.mine, y.yours) < std::pair(y.mine, x.yours); });
}

// The heaviest set of matches that rises on both sides. They come sorted by mine, and then by falling yours.
// Each gap costs `opening`, which settles ties.
inline std::vector<Match> heaviest_chain(const std::vector<Match>& matches, int width_yours, float opening = 0) {
    using Best = std::pair<float, int>;
    constexpr Best NONE{0.f, -1};
    std::vector<Best> fenwick(width_yours + 1, NONE);
    auto best_before = [&](int yours) {
        Best best = NONE;
        for (; yours > 0; yours &= yours - 1) best = std::max(best, fenwick[yours]);
        return best;
    };
    std::vector<int> previous(matches.size());
    std::vector<Best> latest(opening ? width_yours + 1 : 0, NONE);  // the last chain to end before each of yours
    for (size_t index = 0; index < matches.size(); ++index) {
        auto [weight, last] = best_before(matches[index].yours);
        if (opening) {
            const Best adjacent = latest[matches[index].yours];
            const bool adjoins = adjacent.second >= 0 && matches[adjacent.second].mine + 1 == matches[index].mine;
            std::tie(weight, last) = std::max({Best{weight - opening, last}, adjoins ? adjacent : NONE, NONE});
        }
        previous[index] = last;
        const Best chain{weight + matches[index].weight, index};
        if (opening) latest[matches[index].yours + 1] = chain;
        for (int node = matches[index].yours + 1; node <= width_yours; node += node & -node)
            fenwick[node] = std::max(fenwick[node], chain);
    }
    std::vector<Match> chain;
    for (int index = best_before(width_yours).second; index >= 0; index = previous[index])
        chain.push_back(matches[index]);
    std::reverse(chain.begin(), chain.end());
    return chain;
}

}  // namespace betaalign
