#pragma once

#include <algorithm>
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
inline std::vector<Match> heaviest_chain(const std::vector<Match>& matches, int width_yours) {
    using Best = std::pair<float, int>;
    std::vector<Best> fenwick(width_yours + 1, {0.f, -1});
    auto best_before = [&](int yours) {
        Best best{0.f, -1};
        for (; yours > 0; yours &= yours - 1) best = std::max(best, fenwick[yours]);
        return best;
    };
    std::vector<int> previous(matches.size());
    for (size_t index = 0; index < matches.size(); ++index) {
        auto [weight, last] = best_before(matches[index].yours);
        previous[index] = last;
        Best chain{weight + matches[index].weight, index};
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
