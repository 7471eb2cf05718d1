// The network's first layer for each pair. Nearby states differ in few rows, so most pairs were embedded just before.
#pragma once

#include "decoder/network.hpp"
#include "decoder/pairwise.hpp"

namespace betaalign {

class Embeddings {
public:
    Embeddings(const PairwisePosteriors& pairwise, const Dense& layer)
        : pairwise(pairwise),
          layer(layer),
          pairs(pairwise.family.pairs),
          width(layer.outputs),
          keys(pairs.size() * SLOTS, ~uint64_t(0)),
          kept(keys.size() * 2 * width),
          features(pairs.size() * 2 * layer.inputs),
          fresh(pairs.size() * 2 * width),
          slots(pairs.size()) {}

    void fill(const Cursors& cursors, float* table) {
        missing.clear();
        for (size_t index = 0; index < pairs.size(); ++index) {
            const int a = pairs[index].a, b = pairs[index].b;
            // All that the pair's features depend on.
            const uint64_t key = uint64_t(cursors.at[a]) << 40 | uint64_t(cursors.at[b]) << 16 |
                                 (cursors.run(a, b) << 1 | has(cursors.previous, a)) << 8 | cursors.run(b, a) << 1 |
                                 has(cursors.previous, b);
            const int slot = slots[index] = index * SLOTS + (key * 0x9e3779b97f4a7c15 >> 32) % SLOTS;
            if (keys[slot] == key) continue;
            keys[slot] = key;
            float* own = &features[missing.size() * 2 * layer.inputs];
            pairwise.features(index, cursors, own, own + layer.inputs);
            missing.push_back(slot);
        }
        vectorised([&](auto lanes) {
            std::fill_n(fresh.begin(), missing.size() * 2 * width, 0.f);
            layer.add(features.data(), fresh.data(), 2 * missing.size(), lanes);
            for (size_t k = 0; k < missing.size(); ++k)
                copy(&fresh[k * 2 * width], 2 * width, &kept[missing[k] * 2 * width]);
            for (size_t index = 0; index < pairs.size(); ++index) {
                const int a = pairs[index].a, b = pairs[index].b;
                copy(&kept[slots[index] * 2 * width], width, table + (a * cursors.rows() + b) * width);
                copy(&kept[(slots[index] * 2 + 1) * width], width, table + (b * cursors.rows() + a) * width);
            }
        });
    }

private:
    static constexpr int SLOTS = 16;

    const PairwisePosteriors& pairwise;
    const Dense& layer;
    const std::vector<PairHmms::Pair>& pairs;
    const size_t width;
    std::vector<uint64_t> keys;
    AlignedVector<float> kept, features, fresh;
    std::vector<int> slots, missing;

    // Copies of a fixed size become vector moves.
    static void copy(const float* from, size_t count, float* to) {
        for (size_t start = 0; start < count; start += WIDTH_UNIT)
            std::memcpy(to + start, from + start, WIDTH_UNIT * sizeof(float));
    }
};

}  // namespace betaalign
