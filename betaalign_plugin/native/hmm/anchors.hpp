// Exact matches that two sequences can be trusted to share.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>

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

// Where each word of a sequence starts.
class WordIndex {
public:
    WordIndex() = default;
    WordIndex(const Sequence& sequence, int states, int k) {
        for_each_word(sequence, states, k, [&](uint64_t word, int start) { entries.push_back({word, start}); });
        std::sort(entries.begin(), entries.end());
    }

    auto find(uint64_t word) const {
        auto before = [](auto& x, auto& y) { return x.first < y.first; };
        return std::equal_range(entries.begin(), entries.end(), std::pair{word, 0}, before);
    }

private:
    std::vector<std::pair<uint64_t, int>> entries;
};

struct Anchor {
    int a, b, length;
};

// Chains the words that occur once in each sequence. A short anchor counts only between two others near its diagonal.
inline std::vector<Anchor> find_anchors(const Sequence& a, const Sequence& b, int states) {
    constexpr int CHANCE_HITS = 4, AROUND = 32;
    const int k = word_length(double(a.size()) * b.size() / CHANCE_HITS, states), length_a = a.size();
    std::vector<std::pair<uint64_t, int>> words;
    for_each_word(a, states, k, [&](uint64_t word, int start) { words.push_back({word, start}); });
    for_each_word(b, states, k, [&](uint64_t word, int start) { words.push_back({word, length_a + start}); });
    std::sort(words.begin(), words.end());
    std::vector<Match> hits;
    std::vector<int> repeated(length_a + 1);  // the words of a that b has too, and that recur in either
    for (size_t first = 0, end; first < words.size(); first = end) {
        for (end = first; end < words.size() && words[end].first == words[first].first;) ++end;
        if (end - first == 2 && words[first].second < length_a && words[first + 1].second >= length_a)
            hits.push_back({words[first].second, words[first + 1].second - length_a, 1});
        for (size_t k = first; end - first > 2 && words[end - 1].second >= length_a && words[k].second < length_a; ++k)
            repeated[words[k].second + 1] = 1;
    }
    // Inside a repeat a word can be unique by a single mutation, which is too little to tell the copies apart.
    std::partial_sum(repeated.begin(), repeated.end(), repeated.begin());
    auto in_repeat = [&](const Match& hit) {
        const int start = std::max(hit.mine - AROUND, 0), stop = std::min(hit.mine + AROUND, length_a);
        return 4 * (repeated[stop] - repeated[start]) > stop - start;
    };
    hits.erase(std::remove_if(hits.begin(), hits.end(), in_repeat), hits.end());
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

}  // namespace betaalign
