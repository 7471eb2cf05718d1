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
        : sizes(targets.size()),
          states(states),
          k(k),
          step(step),
          holders((targets.size() + BLOCK - 1) / BLOCK, KmerTable<uint64_t>(0)) {
        parallel_for<char>(holders.size(), threads, [&](char, int block) {
            for (size_t target = block * BLOCK; target < std::min((block + 1) * BLOCK, targets.size()); ++target) {
                const std::vector<uint64_t> kmers = sketch(targets[target], states, k, step);
                sizes[target] = kmers.size();
                for (uint64_t kmer : kmers) holders[block][kmer] |= uint64_t(1) << target % BLOCK;
            }
        });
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

    const int states, k, step;
    std::vector<KmerTable<uint64_t>> holders;

    void count_kmers(const std::vector<uint64_t>& kmers, float* counts) {
        const int digits = 64 - __builtin_clzll(kmers.size() | 1);
        for (KmerTable<uint64_t>& block : holders) {
            uint64_t sums[32] = {};  // a word for each binary digit of the block's counts (bit slicing)
            for (uint64_t kmer : kmers) {
                const uint64_t* found = block.find(kmer);
                uint64_t carry = found ? *found : 0;
                for (int digit = 0; digit < FIRST_DIGITS || carry; ++digit) {
                    sums[digit] ^= carry;
                    carry &= ~sums[digit];
                }
            }
            const size_t size = std::min(BLOCK, sizes.size() - (&block - holders.data()) * BLOCK);
            int32_t totals[BLOCK] = {};
            for (int digit = 0; digit < digits; ++digit)
                for (int half = 0; half < 2; ++half) {
                    const uint32_t bits = sums[digit] >> 32 * half;
#pragma omp simd
                    for (int k = 0; k < 32; ++k) totals[32 * half + k] |= (bits >> k & 1) << digit;
                }
            std::copy_n(totals, size, counts);
            counts += BLOCK;
        }
    }
};

// The places of the greatest values, in falling order. Ties go to the first.
inline void greatest(const std::vector<float>& values, int count, int32_t* places) {
    for (int place = 0, kept = 0; place < int(values.size()); ++place) {
        if (kept == count && values[place] <= values[places[count - 1]]) continue;
        int rank = kept < count ? kept++ : count - 1;
        for (; rank > 0 && values[places[rank - 1]] < values[place]; --rank) places[rank] = places[rank - 1];
        places[rank] = place;
    }
}

}  // namespace betaalign
