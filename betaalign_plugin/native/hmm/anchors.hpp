// Exact matches that two sequences can be trusted to share, and the corridor that they leave for an alignment.
#pragma once

#include <cmath>
#include <cstdint>

#include "hmm/chain.hpp"

namespace betaalign {

using Sequence = std::vector<uint8_t>;

// Calls visit(word, start) for each word of k letters. Codes from `states` on are ambiguous, and in no word.
template <class Visit>
void for_each_word(const Sequence& sequence, int states, int k, Visit visit) {
    const int bits = states <= 4 ? 2 : 5;
    const uint64_t mask = ~uint64_t(0) >> (64 - bits * k);
    uint64_t word = 0;
    for (int end = 0, clean = 0; end < int(sequence.size()); ++end) {
        word = (word << bits | sequence[end]) & mask;
        clean = sequence[end] < states ? clean + 1 : 0;
        if (clean >= k) visit(word, end + 1 - k);
    }
}

// The length of the words of which about this many would have to be drawn for two to match by chance.
inline int word_length(double draws, int states) {
    int k = std::ceil(std::log(std::max(draws, 2.0)) / std::log(states <= 4 ? 3.7 : 14));
    return std::clamp(k, states <= 4 ? 6 : 3, states <= 4 ? 31 : 12);
}

struct Anchor {
    int a, b, length;
};

// Chains the words that occur once in each sequence. A short anchor counts only between two others near its diagonal.
inline std::vector<Anchor> find_anchors(const Sequence& a, const Sequence& b, int states, double chance_hits) {
    const int k = word_length(double(a.size()) * b.size() / chance_hits, states), length_a = a.size();
    std::vector<std::pair<uint64_t, int>> words;
    for_each_word(a, states, k, [&](uint64_t word, int start) { words.push_back({word, start}); });
    for_each_word(b, states, k, [&](uint64_t word, int start) { words.push_back({word, length_a + start}); });
    std::sort(words.begin(), words.end());
    std::vector<Match> hits;
    for (size_t first = 0, end; first < words.size(); first = end) {
        for (end = first; end < words.size() && words[end].first == words[first].first;) ++end;
        if (end - first == 2 && words[first].second < length_a && words[first + 1].second >= length_a)
            hits.push_back({words[first].second, words[first + 1].second - length_a, 1});
    }
    std::sort(hits.begin(), hits.end(), [](auto& x, auto& y) { return x.mine < y.mine; });

    std::vector<Anchor> runs, anchors;
    for (auto [i, j, weight] : heaviest_chain(hits, b.size())) {
        Anchor* last = runs.empty() ? nullptr : &runs.back();
        if (last && i - j == last->a - last->b && i <= last->a + last->length)
            last->length = i + k - last->a;
        else if (!last || (i >= last->a + last->length && j >= last->b + last->length))
            runs.push_back({i, j, k});
    }
    auto near = [&](const Anchor& x, const Anchor& y) {
        return y.a - x.a - x.length < 250 && std::abs(y.a - y.b - x.a + x.b) < 25;
    };
    for (size_t run = 0; run < runs.size(); ++run)
        if (runs[run].length >= 3 * k ||
            (run && run + 1 < runs.size() && near(runs[run - 1], runs[run]) && near(runs[run], runs[run + 1])))
            anchors.push_back(runs[run]);
    return anchors;
}

// For each sum of two cursors, the least and the greatest cursor in a. Neither falls, nor rises by more than one.
struct Corridor {
    std::vector<int> low, high;
    size_t cells = 0;

    Corridor(const Sequence& a, const Sequence& b, int states) {
        constexpr int MARGIN = 32;
        const int length_a = a.size(), length_b = b.size();
        int i0 = 0, j0 = 0;
        auto extend_to = [&](int i1, int j1) {
            for (int sum = low.size(); sum <= i1 + j1; ++sum) {
                low.push_back(std::max({std::max(i0, sum - j1) - MARGIN, sum - length_b, 0}));
                high.push_back(std::min({std::min(i1, sum - j0) + MARGIN, sum, length_a}));
                cells += high.back() - low.back() + 1;
            }
            i0 = i1, j0 = j1;
        };
        if (std::min(length_a, length_b) > 4 * MARGIN)
            for (auto [i, j, length] : find_anchors(a, b, states, 4))
                for (int step = 0; step < length; step += 8) extend_to(i + step, j + step);
        extend_to(length_a, length_b);
    }
};

}  // namespace betaalign
