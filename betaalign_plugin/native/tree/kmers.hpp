// The k-mers that sequences share with a set of targets.
#pragma once

#include <utility>

#include "hmm/anchors.hpp"
#include "parallel.hpp"
#include "simd.hpp"

namespace betaalign {

// A sequence's distinct k-mers in their order. Of long sequences only one k-mer in `step` is kept, the same in each.
inline std::vector<uint64_t> sketch(const Sequence& sequence, int states, int k, int step) {
    std::vector<uint64_t> kmers;
    KmerTable<bool> seen(sequence.size() / step);
    for_each_kmer(sequence, states, k, [&](uint64_t kmer, int) {
        if (((kmer + 1) * 0xd1342543de82ef95 >> 32) * step >> 32 == 0 && !std::exchange(seen[kmer], true))
            kmers.push_back(kmer);
    });
    return kmers;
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
    int count(const Sequence& query, float* counts) {
        const std::vector<uint64_t> kmers = sketch(query, states, k, step);
        vectorised([&](auto) { count_kmers(kmers, counts); });
        return kmers.size();
    }

private:
    static constexpr size_t BLOCK = 64;     // targets, which have a bit each
    static constexpr int FIRST_DIGITS = 5;  // are always carried through, which spares a branch that is hard to predict

    // The targets of one block that have a k-mer.
    struct Holders {
        uint64_t bits;
        int block, earlier;  // the second leads to the k-mer's holders in other blocks
    };

    const int states, k, step;
    std::vector<Holders> holders{{0, -1, 0}};  // the first ends every list
    KmerTable<int> latest{0};

    void add(const std::vector<uint64_t>& kmers) {
        const int block = sizes.size() / BLOCK;
        for (uint64_t kmer : kmers) {
            int& entry = latest[kmer];
            if (holders[entry].block != block) holders.push_back({0, block, std::exchange(entry, holders.size())});
            holders[entry].bits |= uint64_t(1) << sizes.size() % BLOCK;
        }
        sizes.push_back(kmers.size());
    }

    void count_kmers(const std::vector<uint64_t>& kmers, float* counts) {
        // For each block, a word for each binary digit of its counts (bit slicing).
        const int digits = std::max(64 - __builtin_clzll(kmers.size() | 1), FIRST_DIGITS);
        std::vector<uint64_t> sums((sizes.size() / BLOCK + 1) * digits);
        for (uint64_t kmer : kmers) {
            const int* found = latest.find(kmer);
            for (int entry = found ? *found : 0; entry; entry = holders[entry].earlier) {
                uint64_t *words = &sums[holders[entry].block * digits], carry = holders[entry].bits;
                for (int digit = 0; digit < FIRST_DIGITS || carry; ++digit) {
                    words[digit] ^= carry;
                    carry &= ~words[digit];
                }
            }
        }
        for (size_t first = 0; first < sizes.size(); first += BLOCK) {
            int32_t totals[BLOCK] = {};
            for (int digit = 0; digit < digits; ++digit)
                for (int half = 0; half < 2; ++half) {
                    const uint32_t bits = sums[first / BLOCK * digits + digit] >> 32 * half;
#pragma omp simd
                    for (int k = 0; k < 32; ++k) totals[32 * half + k] |= (bits >> k & 1) << digit;
                }
            std::copy_n(totals, std::min(BLOCK, sizes.size() - first), counts + first);
        }
    }
};

// The places of the greatest counts, in falling order. Ties go to the first.
inline void greatest(const std::vector<float>& values, int count, int32_t* places) {
    float least = -1;  // that a value must pass
    for (int place = 0, kept = 0; place < int(values.size()); ++place) {
        if (values[place] <= least) continue;
        int rank = kept < count ? kept++ : count - 1;
        for (; rank > 0 && values[places[rank - 1]] < values[place]; --rank) places[rank] = places[rank - 1];
        places[rank] = place;
        if (kept == count) least = values[places[count - 1]];
    }
}

}  // namespace betaalign
