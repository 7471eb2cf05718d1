// Distances without alignment.
#pragma once

#include <array>
#include <numeric>

#include "hmm/anchors.hpp"
#include "parallel.hpp"
#include "simd.hpp"

namespace betaalign {

using Bits = std::vector<uint64_t>;

// The longest common subsequence of one sequence with any other, 64 letters at a time (Hyyrö 2004).
class Subsequences {
public:
    Subsequences(const Sequence& sequence, int states)
        : words((sequence.size() + 63) / 64), states(states), places(size_t(states) * words), row(words) {
        for (size_t place = 0; place < sequence.size(); ++place)
            if (sequence[place] < states) places[sequence[place] * words + place / 64] |= uint64_t(1) << place % 64;
    }

    int longest_with(const Sequence& other) {
        switch (words) {
            case 1:
                return scan(other, std::array<uint64_t, 1>{});
            case 2:
                return scan(other, std::array<uint64_t, 2>{});
            case 3:
                return scan(other, std::array<uint64_t, 3>{});
            case 4:
                return scan(other, std::array<uint64_t, 4>{});
            default:
                return scan(other, row);
        }
    }

private:
    int words, states;
    Bits places, row;

    // Short rows are arrays, which stay in registers.
    template <class Words>
    int scan(const Sequence& other, Words&& unused) const {
        std::fill(unused.begin(), unused.end(), ~uint64_t(0));
        for (int code : other) {
            if (code >= states) continue;
            uint64_t carry = 0;
            for (size_t word = 0; word < unused.size(); ++word) {
                uint64_t old = unused[word], matched = old & places[code * unused.size() + word],
                         partial = old + matched, sum = partial + carry;
                carry = (partial < old) | (sum < partial);
                unused[word] = sum | (old - matched);
            }
        }
        int length = 0;
        for (uint64_t word : unused) length += __builtin_popcountll(~word);
        return length;
    }
};

// A sequence's words hashed into a set of bits. Of a very long sequence's words, only a fixed share is taken.
inline Bits sketch(const Sequence& sequence, int states, size_t longest) {
    constexpr size_t MOST_BITS = 1 << 17;
    const size_t bits = whole_vectors<64>(4 * longest);
    Bits set(std::min(bits, MOST_BITS) / 64);
    for_each_word(sequence, states, word_length(50.0 * longest, states), [&](uint64_t word, int) {
        if (size_t bit = ((word + 1) * 0x9e3779b97f4a7c15 >> 24) % bits; bit < MOST_BITS)
            set[bit / 64] |= uint64_t(1) << bit % 64;
    });
    return set;
}

// Rows by seeds: what the two do not share, over what they share. Subsequences are keener, but take quadratic time.
inline void rough_distances(const std::vector<Sequence>& rows, const std::vector<Sequence>& seeds, int states,
                            int threads, float* table) {
    size_t letters = 0, longest = 1;
    for (auto& seed : seeds) letters += seed.size(), longest = std::max(longest, seed.size());
    const bool sketched = letters > 1500 * seeds.size();
    auto count = [](const Bits& a, const Bits& b) {
        int bits = 0;
        vectorised([&](auto) {
            for (size_t word = 0; word < a.size(); ++word) bits += __builtin_popcountll(a[word] & b[word]);
        });
        return bits;
    };
    std::vector<Bits> sketches;
    std::vector<float> sizes;
    for (auto& seed : seeds) {
        if (sketched) sketches.push_back(sketch(seed, states, longest));
        sizes.push_back(sketched ? count(sketches.back(), sketches.back()) : seed.size());
    }
    parallel_for<char>(rows.size(), threads, [&](char, int row) {
        auto fill = [&](float size, auto shared_with) {
            for (size_t seed = 0; seed < seeds.size(); ++seed) {
                float shared = shared_with(seed);
                table[row * seeds.size() + seed] = (size + sizes[seed] - 2 * shared) / (shared + 1);
            }
        };
        if (sketched) {
            Bits own = sketch(rows[row], states, longest);
            fill(count(own, own), [&](int seed) { return count(own, sketches[seed]); });
        } else {
            Subsequences own(rows[row], states);
            fill(rows[row].size(), [&](int seed) { return own.longest_with(seeds[seed]); });
        }
    });
}

}  // namespace betaalign
