// The k-mers that sequences share with a set of targets.
#pragma once

#include <utility>

#include "hmm/anchors.hpp"
#include "parallel.hpp"
#include "simd.hpp"

namespace betaalign {

inline bool is_sampled(uint64_t kmer, int step) { return ((kmer + 1) * 0xd1342543de82ef95 >> 32) * step >> 32 == 0; }

// A sequence's distinct k-mers in their order. Of long sequences only one k-mer in `step` is kept, the same in each.
inline std::vector<uint64_t> sketch(const Sequence& sequence, int states, int k, int step) {
    std::vector<uint64_t> kmers;
    kmers.reserve(sequence.size() / step);
    KmerTable<bool> seen(sequence.size() / step);
    for_each_kmer(sequence, states, k, [&](uint64_t kmer, int) {
        if (is_sampled(kmer, step) && !std::exchange(seen[kmer], true)) kmers.push_back(kmer);
    });
    return kmers;
}

// Calls visit(k-mer, strand) for one in `step` of the k-mers of some bases, the same on either strand. Each is the
// lesser of what stands there (strand -1) and its reverse complement (strand 1); a palindrome's strand is 0.
template <class Visit>
void for_each_canonical_kmer(const Sequence& bases, int k, int step, Visit visit) {
    uint64_t turned = 0;
    int last = -2;
    for_each_kmer(bases, 4, k, [&](uint64_t kmer, int start) {
        for (int base = std::exchange(last, start) == start - 1 ? start + k - 1 : start; base < start + k; ++base)
            turned = turned >> 2 | uint64_t(3 - bases[base]) << 2 * (k - 1);
        if (is_sampled(lesser(kmer, turned), step)) visit(lesser(kmer, turned), (kmer > turned) - (kmer < turned));
    });
}

class SharedKmers {
public:
    std::vector<float> sizes;  // of the targets' sketches

    SharedKmers(const std::vector<Sequence>& targets, int states, int k, int step, int threads)
        : states(states), k(k), step(step) {
        for (size_t first = 0; first < targets.size(); first += BLOCK) {
            std::vector<std::vector<uint64_t>> sketches(std::min(BLOCK, targets.size() - first));
            parallel_for<char>(sketches.size(), threads, [&](char, int target) {
                sketches[target] = sketch(targets[first + target], states, k, step);
            });
            for (auto& kmers : sketches) add(kmers);
        }
    }

    // Writes each target's count of the k-mers in both sketches. Returns the size of the query's.
    int count(const Sequence& query, float* counts) const {
        const Tally tally = tally_of(query);
        vectorised([&](auto) {
            for (size_t first = 0; first < sizes.size(); first += BLOCK) {
                int32_t totals[BLOCK] = {};
                for (int digit = 0; digit < tally.digits; ++digit)
                    for (int half = 0; half < 2; ++half) {
                        const uint32_t bits = tally.word(first / BLOCK, digit) >> 32 * half;
#pragma omp simd
                        for (int k = 0; k < 32; ++k) totals[32 * half + k] |= (bits >> k & 1) << digit;
                    }
                std::copy_n(totals, std::min(BLOCK, sizes.size() - first), counts + first);
            }
        });
        return tally.kmers;
    }

    // The same for the targets with the greatest counts, in falling order. Ties go to the first. The query's own
    // target, if that is not -1, counts nothing.
    int nearest(const Sequence& query, int own, int most, int32_t* places, float* counts) const {
        Tally tally = tally_of(query);
        for (int digit = 0; digit < tally.digits && own >= 0; ++digit) tally.word(own / BLOCK, digit) &= ~bit_of(own);
        std::vector<std::pair<int, int>> found;
        for (int target : greatest(tally, most)) found.push_back({-tally.count(target), target});
        std::sort(found.begin(), found.end());
        for (int rank = 0; rank < most; ++rank) {
            places[rank] = found[rank].second;
            counts[rank] = -found[rank].first;
        }
        return tally.kmers;
    }

private:
    static constexpr size_t BLOCK = 64;     // targets, which have a bit each
    static constexpr int FIRST_DIGITS = 5;  // are always carried through, which spares a branch that is hard to predict

    static constexpr int GROUP = 4;  // blocks, whose words fill a vector
    typedef uint64_t Words __attribute__((vector_size(8 * GROUP), aligned(8), may_alias));

    // The targets of one group that have a k-mer.
    struct Holders {
        uint64_t bits[GROUP];
        int group, earlier;  // the second leads to the k-mer's holders in other groups
    };

    // For each block, a word for each binary digit of its counts (bit slicing).
    struct Tally {
        int kmers, digits, blocks;
        std::vector<uint64_t> words;

        int place(int block, int digit) const { return digit * blocks + block; }
        uint64_t& word(int block, int digit) { return words[place(block, digit)]; }
        uint64_t word(int block, int digit) const { return words[place(block, digit)]; }

        int count(int target) const {
            int total = 0;
            for (int digit = 0; digit < digits; ++digit)
                total |= bool(word(target / BLOCK, digit) & bit_of(target)) << digit;
            return total;
        }
    };

    const int states, k, step;
    std::vector<Holders> holders{{{}, -1, 0}};  // the first ends every list
    KmerTable<int> latest{0};

    void add(const std::vector<uint64_t>& kmers) {
        const int block = sizes.size() / BLOCK, group = block / GROUP;
        for (uint64_t kmer : kmers) {
            int& entry = latest[kmer];
            if (holders[entry].group != group) holders.push_back({{}, group, std::exchange(entry, holders.size())});
            holders[entry].bits[block % GROUP] |= bit_of(sizes.size());
        }
        sizes.push_back(kmers.size());
    }

    static uint64_t bit_of(size_t target) { return uint64_t(1) << target % BLOCK; }
    int blocks() const { return sizes.size() / BLOCK + 1; }

    Tally tally_of(const Sequence& query) const {
        const std::vector<uint64_t> kmers = sketch(query, states, k, step);
        const int digits = std::max(64 - __builtin_clzll(kmers.size() | 1), FIRST_DIGITS);
        const int padded = whole_vectors<GROUP>(blocks());
        Tally tally{int(kmers.size()), digits, padded, std::vector<uint64_t>(padded * digits)};
        vectorised([&](auto) {
            for (uint64_t kmer : kmers) {
                const int* found = latest.find(kmer);
                for (int entry = found ? *found : 0; entry; entry = holders[entry].earlier) {
                    uint64_t* word = &tally.word(holders[entry].group * GROUP, 0);
                    Words carry = *(const Words*)holders[entry].bits;
                    for (int digit = 0; digit < FIRST_DIGITS || carry[0] | carry[1] | carry[2] | carry[3]; ++digit) {
                        Words& sums = *(Words*)(word + digit * padded);
                        sums ^= carry;
                        carry &= ~sums;
                    }
                }
            }
        });
        return tally;
    }

    // Radix selection, from the highest digit.
    std::vector<int> greatest(const Tally& tally, size_t most) const {
        std::vector<uint64_t> tied(blocks(), ~uint64_t(0));
        tied.back() = bit_of(sizes.size()) - 1;
        std::vector<int> chosen;
        chosen.reserve(most + 1);
        auto choose = [&](auto among, size_t limit) {
            for (int block = 0; block < blocks(); ++block)
                for (uint64_t bits = tied[block] & among(block); bits && chosen.size() < limit; bits &= bits - 1)
                    chosen.push_back(block * BLOCK + __builtin_ctzll(bits));
        };
        for (int digit = tally.digits; digit--;) {
            const size_t before = chosen.size();
            choose([&](int block) { return tally.word(block, digit); }, most + 1);
            const bool fit = chosen.size() <= most;
            if (!fit) chosen.resize(before);
            for (int block = 0; block < blocks(); ++block)
                tied[block] &= fit ? ~tally.word(block, digit) : tally.word(block, digit);
        }
        choose([](int) { return ~uint64_t(0); }, most);
        return chosen;
    }
};

}  // namespace betaalign
