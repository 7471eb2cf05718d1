// Exact matches that two sequences can be trusted to share.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>

#include "hmm/chain.hpp"
#include "hmm/kmer_table.hpp"

namespace betaalign {

using Sequence = std::vector<uint8_t>;

// Calls visit(k-mer, start) for each k-mer of k residues. Codes from `states` on are ambiguous, and in no k-mer.
template <class Visit>
void for_each_kmer(const Sequence& sequence, int states, int k, Visit visit) {
    const int bits = states <= 4 ? 2 : 5;
    const uint64_t mask = ~uint64_t(0) >> (64 - bits * k);
    uint64_t kmer = 0;
    for (int end = 0, clean = 0; end < int(sequence.size()); ++end) {
        kmer = (kmer << bits | sequence[end]) & mask;
        clean = sequence[end] < states ? clean + 1 : 0;
        if (clean >= k) visit(kmer, end + 1 - k);
    }
}

// The length of the k-mers of which about this many would have to be drawn for two to match by chance.
inline int kmer_length(double draws, int states) {
    int k = std::ceil(std::log(std::max(draws, 2.0)) / std::log(states <= 4 ? 3.7 : 14));
    return std::clamp(k, states <= 4 ? 6 : 3, states <= 4 ? 31 : 12);
}

// Where each k-mer of a sequence starts.
class KmerIndex {
public:
    KmerIndex() = default;
    KmerIndex(const Sequence& sequence, int states, int k) {
        for_each_kmer(sequence, states, k, [&](uint64_t kmer, int start) { entries.push_back({kmer, start}); });
        std::sort(entries.begin(), entries.end());
    }

    auto find(uint64_t kmer) const {
        auto before = [](auto& x, auto& y) { return x.first < y.first; };
        return std::equal_range(entries.begin(), entries.end(), std::pair{kmer, 0}, before);
    }

private:
    std::vector<std::pair<uint64_t, int>> entries;
};

struct Anchor {
    int a, b, length;
};

// Runs of the k-mers that occur once in each sequence, by their starts in a.
inline std::vector<Anchor> unique_matches(const Sequence& a, const Sequence& b, int states, int k) {
    constexpr int AROUND = 32;
    const int length = a.size();
    struct Count {
        uint8_t in_a, in_b;  // up to 2
        int start_a, start_b;
    };
    Count none{};
    KmerTable<Count> table(length);
    std::vector<Count*> counts(length + 1, &none);
    std::vector<uint64_t> kmers(length + 1, ~uint64_t(0));
    for_each_kmer(a, states, k, [&](uint64_t kmer, int start) {
        Count& count = table[kmers[start] = kmer];
        count.in_a += count.in_a < 2;
        count.start_a = start;
        counts[start] = &count;
    });
    int next = 0;  // where b's next k-mer most likely is in a, which spares close relatives the search
    for_each_kmer(b, states, k, [&](uint64_t kmer, int start) {
        Count* count = kmers[next] == kmer ? counts[next] : table.find(kmer);
        if (!count) return;
        next = count == counts[next] ? next + 1 : count->start_a + 1;
        count->in_b += count->in_b < 2;
        count->start_b = start;
    });
    std::vector<int> repeated(length + 1);  // so far, the k-mers of a that b has too, and that recur in either
    for (int i = 0; i < length; ++i) repeated[i + 1] = repeated[i] + (counts[i]->in_a * counts[i]->in_b > 1);
    std::vector<Anchor> runs;
    for (int i = 0; i < length; ++i) {
        const auto [in_a, in_b, start_a, j] = *counts[i];
        // Inside a repeat a k-mer can be unique by a single mutation, which is too little to tell the copies apart.
        const int start = std::max(i - AROUND, 0), stop = std::min(i + AROUND, length);
        if (in_a != 1 || in_b != 1 || 4 * (repeated[stop] - repeated[start]) > stop - start) continue;
        Anchor* last = runs.empty() ? nullptr : &runs.back();
        if (last && i - j == last->a - last->b && i + k == last->a + last->length + 1)
            ++last->length;
        else
            runs.push_back({i, j, k});
    }
    return runs;
}

// Chains the unique matches. A short anchor counts only between two others near its diagonal.
inline std::vector<Anchor> find_anchors(const Sequence& a, const Sequence& b, int states) {
    constexpr int CHANCE_HITS = 4;
    const int k = kmer_length(double(a.size()) * b.size() / CHANCE_HITS, states);
    std::vector<Match> hits;
    for (auto [i, j, length] : unique_matches(a, b, states, k)) hits.push_back({i, j, float(length - k + 1)});
    std::vector<Anchor> runs, anchors;
    for (auto [i, j, kmers] : heaviest_chain(hits, b.size())) {
        const int length = int(kmers) + k - 1;
        Anchor* last = runs.empty() ? nullptr : &runs.back();
        const int overlap = last ? std::max({last->a + last->length - i, last->b + last->length - j, 0}) : 0;
        if (last && i - j == last->a - last->b && i <= last->a + last->length)
            last->length = i + length - last->a;
        else if (length - overlap >= k)
            runs.push_back({i + overlap, j + overlap, length - overlap});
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
