// The odds of each match between two rows, an anti-diagonal at a time.
#pragma once

#include "hmm/band.hpp"
#include "hmm/pair_model.hpp"
#include "simd.hpp"

namespace betaalign {

class Emissions {
public:
    // Along a diagonal the cursor in a rises, so b is held reversed. Both have a blank for the cursor at the start.
    template <int L>
    void prepare(const Row& a, const Row& b, const PairModel& model, const Band& band, Lanes<L> lanes) {
        length_a = a.length();
        length_b = b.length();
        stride = length_a + 2 * MAX_LANES;
        stride_b = length_b + 2 * MAX_LANES;
        states = model.states;
        embedded = greater(a.channels() - EMBEDDING, 0);
        truth = model.truth;
        of_a.assign(size_t(states + embedded) * stride, 0.f);
        of_b.assign(size_t(states + embedded) * stride_b, 0.f);
        transpose(a, 1, 1, of_a.data(), stride);
        transpose(b, length_b - 1, -1, of_b.data(), stride_b);
        weigh_by_odds(model, lanes);
        if (embedded) tabulate(band, lanes);
    }

    // Of the matches that lead into the cells from the cursor `low` in a on. Writes whole vectors.
    template <int L>
    void fill(int sum, int low, int size, float* odds, Lanes<L> lanes) const {
        const int offset_b = length_b - sum + low;
        if (embedded)
            for (int k = 0; k < size; ++k) odds[k] = table[table_rows[low + k] + offset_b + 1 + k];
        else
            multiply_profiles(low, size, offset_b, odds, lanes);
        for (int k = 0; truth && k < size; ++k) {
            const int i = low + k - 1, j = sum - i - 2;
            if (i >= 0 && j >= 0) odds[k] *= truth->factor(i, j);
        }
    }

private:
    static constexpr int TILE = 8;  // as many sums as keep the multipliers busy

    int length_a = 0, length_b = 0, stride = 0, stride_b = 0, states = 0, embedded = 0;
    const Truth* truth = nullptr;
    std::vector<float> of_a, of_b;  // states, then embeddings, by letters; their dot products give a match's odds
    std::vector<float> table;
    std::vector<long> table_rows;

    void transpose(const Row& row, int first, int step, float* to, size_t size) const {
        const int channels = row.channels();
        for (int letter = 0; letter < row.length(); ++letter) {
            float* column = to + first + step * letter;
            const float factor = row.match_factor(letter), *shares = &row.profile[size_t(letter) * states];
            for (int state = 0; state < states; ++state) column[state * size] = factor * shares[state];
            for (int k = 0; k < embedded; ++k)
                column[(states + k) * size] = row.embedding[size_t(letter) * channels + EMBEDDING + k];
        }
    }

    // From the shares of b's own states to its odds against each state of a.
    template <int L>
    void weigh_by_odds(const PairModel& model, Lanes<L>) {
        using Vector = typename Floats<L>::Vector;
        for (int block = 0; block < length_b; block += L) {
            float* shares = &of_b[block];
            Vector own[MAX_STATES];
            for (int state = 0; state < states; ++state) own[state] = *(Vector*)&shares[size_t(state) * stride_b];
            for (int state = 0; state < states; state += 4) {
                Vector sums[4] = {};
                for (int other = 0; other < states; ++other)
                    for (int k = 0; k < 4; ++k) sums[k] += own[other] * model.odds[(state + k) * model.codes + other];
                for (int k = 0; k < 4; ++k) *(Vector*)&shares[size_t(state + k) * stride_b] = sums[k];
            }
        }
    }

    template <int L>
    void multiply_profiles(int low, int size, int offset_b, float* odds, Lanes<L>) const {
        using Vector = typename Floats<L>::Vector;
        for (int block = 0; block < size; block += L) {
            const float *a = &of_a[low + block], *b = &of_b[offset_b + block];
            Vector sums[4] = {};
            for (int state = 0; state < states; state += 4)
                for (int k = 0; k < 4; ++k, a += stride, b += stride_b)
                    sums[k] += *(const Vector*)a * *(const Vector*)b;
            *(Vector*)&odds[block] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        }
    }

    // With embeddings the dot products are most of the work, so they are taken as a product of matrices, in tiles.
    // Letters i and j have the entry table_rows[i + 1] + length_b - j, if they are in the band or next to it.
    template <int L>
    void tabulate(const Band& band, Lanes<L> lanes) {
        size_t used = 0;
        table_rows.assign(length_a + TILE + 1, 0);
        int earliest = 0, latest = 0;  // the diagonals between which the band has these letters of a
        for (int first = 1; first <= length_a; first += TILE) {
            const int last = lesser(first + TILE - 1, length_a);
            while (band.high[earliest] < first - 1) ++earliest;
            while (latest < length_a + length_b && band.low[latest + 1] <= last) ++latest;
            const int start = greater(length_b - (latest - last) - 1, 0);
            const int stop = lesser(length_b - (earliest - first + 1) + 1, length_b);
            const size_t size = whole_vectors<L>(stop - start) + 2;
            for (int i = 0; i < TILE; ++i) table_rows[first + i] = long(used + i * size) - start;
            used += TILE * size;
            if (used > table.size()) table.resize(used);
            for (int block = start; block < stop; block += L) {
                float letters[TILE * L], likeness[TILE * L];
                multiply_tile(first, block, 0, states, letters, lanes);
                multiply_tile(first, block, states, states + embedded, likeness, lanes);
#pragma omp simd simdlen(L)
                for (int k = 0; k < TILE * L; ++k) letters[k] *= fast_exp(lesser(greater(likeness[k], -20.f), 20.f));
                for (int i = 0; i < TILE; ++i)
                    std::memcpy(&table[table_rows[first + i] + block + 1], letters + i * L, L * sizeof(float));
            }
        }
        // No path matches at the cursors before the first letters, so any entries will do there.
        table_rows[0] = table_rows[1];
    }

    // The dot products of TILE letters of a with L of b, over a range of channels.
    template <int L>
    void multiply_tile(int first, int block, int start, int stop, float* products, Lanes<L>) const {
        using Vector = typename Floats<L>::Vector;
        const float *a = &of_a[size_t(start) * stride + first], *b = &of_b[size_t(start) * stride_b + block];
        Vector sums[TILE] = {};
        for (int channel = start; channel < stop; ++channel, a += stride, b += stride_b)
            for (int i = 0; i < TILE; ++i) sums[i] += a[i] * *(const Vector*)b;
        for (int i = 0; i < TILE; ++i) *(Vector*)&products[i * L] = sums[i];
    }
};

}  // namespace betaalign
