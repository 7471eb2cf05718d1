// The k-mers that sequences share with a set of targets.
#pragma once

#include <utility>

#include "hmm/anchors.hpp"
#include "parallel.hpp"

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

    // Adds to each target's count the k-mers in both sketches. Returns the size of the query's.
    int count(const Sequence& query, float* counts) {
        const std::vector<uint64_t> kmers = sketch(query, states, k, step);
        for (KmerTable<uint64_t>& block : holders) {
            // Neighbouring k-mers tend to have the same holders, so only those that come or go are counted.
            uint64_t last = 0;
            for (size_t done = 0; done <= kmers.size(); ++done) {
                const uint64_t* found = done < kmers.size() ? block.find(kmers[done]) : nullptr;
                const uint64_t now = found ? *found : 0;
                for (uint64_t gone = last & ~now; gone; gone &= gone - 1) counts[__builtin_ctzll(gone)] += done;
                for (uint64_t come = now & ~last; come; come &= come - 1) counts[__builtin_ctzll(come)] -= done;
                last = now;
            }
            counts += BLOCK;
        }
        return kmers.size();
    }

private:
    static constexpr size_t BLOCK = 64;  // targets, which have a bit each

    const int states, k, step;
    std::vector<KmerTable<uint64_t>> holders;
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
