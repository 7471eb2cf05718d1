// What a pair HMM reads of a row, laid out for vectors. It is made once for all of the row's pairs.
#pragma once

#include "hmm/pair_model.hpp"

namespace betaalign {

// Channels by cursors. The entry at a cursor is for the residue before it, and each channel has zeros on either side.
template <class T>
class Planes {
public:
    static constexpr int PADDING = 2 * MAX_LANES;

    // An odd number of cache lines, so that the channels do not evict each other.
    void clear(int channels, int length) {
        stride = whole_vectors<2 * MAX_LANES>(length + 2 * PADDING) + MAX_LANES;
        values.assign(channels * stride, 0);
    }

    T* operator[](int channel) { return &values[channel * stride + PADDING]; }
    const T* operator[](int channel) const { return &values[channel * stride + PADDING]; }

    long stride = 0;

private:
    AlignedVector<T> values;
};

struct RowTables {
    static constexpr float UNIT = 0x1p-11f;  // of an embedding, which is held in 16 bits

    const Row& row;
    const int states, channel_pairs;
    Planes<float> shares;       // of the states, times the match's factor
    Planes<int32_t> embedding;  // two channels to an entry
    Planes<float> gap_factors;  // by kind

    RowTables(const Row& row)
        : row(row),
          states(row.profile.size() / row.length()),
          channel_pairs(greater(row.channels() - EMBEDDING, 0) / 2) {
        shares.clear(states, row.length());
        embedding.clear(channel_pairs, row.length());
        gap_factors.clear(GAP_KINDS, row.length());
        for (int residue = 0; residue < row.length(); ++residue) {
            const float factor = row.match_factor(residue), *own = &row.profile[size_t(residue) * states];
            for (int state = 0; state < states; ++state) shares[state][residue + 1] = factor * own[state];
        }
        if (channel_pairs) round_embedding();
        for (int cursor = 0; cursor <= row.length(); ++cursor)
            for (int kind = 0; kind < GAP_KINDS; ++kind) gap_factors[kind][cursor] = row.gap_factor(kind, cursor);
    }

    // Of a gap in this row at each cursor, by kind; then a huge gap's extension.
    void fill_gap_weights(const PairModel& model, Planes<float>& weights) const {
        const int length = row.length();
        for (int kind = 0; kind < GAP_KINDS; ++kind) {
            const float *factors = gap_factors[kind], inner = model.gap_weight(kind, false);
            float* own = weights[kind];
            for (int cursor = 0; cursor <= length; ++cursor) own[cursor] = lesser(inner * factors[cursor], 1.f);
            for (int cursor : {0, length}) own[cursor] = lesser(model.gap_weight(kind, true) * factors[cursor], 1.f);
            for (int cursor : row.breaks) own[cursor] = kind == HUGE_GAP ? AT_A_BREAK : 1e-9f;
        }
        // A path may close a gap and open another, so where that is cheap, going on must cost more. Otherwise a gap
        // would gain by its length.
        std::fill_n(weights[GAP_KINDS], length + 1, EXTENSION[HUGE_GAP]);
        for (int cursor : row.breaks) weights[GAP_KINDS][cursor] = EXTENSION[HUGE_GAP] - AT_A_BREAK;
    }

private:
    static constexpr float AT_A_BREAK = 0.05f;  // the weight of a huge gap over residues that are missing
    static constexpr float LONGEST = 15;        // no sum of products can overflow if vectors are at most this long

    void round_embedding() {
        std::vector<int16_t> rounded(2 * channel_pairs);
        const int count = rounded.size();
        vectorised([&](auto) {
            for (int residue = 0; residue < row.length(); ++residue) {
                const float* own = row.embedding_of(residue) + EMBEDDING;
                const float scale = lesser(LONGEST / norm_of(own, count), 1.f) / UNIT;
                round_to_shorts(own, count, scale, rounded.data());
                for (int pair = 0; pair < channel_pairs; ++pair)
                    std::memcpy(&embedding[pair][residue + 1], &rounded[2 * pair], sizeof(int32_t));
            }
        });
    }
};

}  // namespace betaalign
