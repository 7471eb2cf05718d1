// The odds of each match between two rows, for a few anti-diagonals at a time.
#pragma once

#include "hmm/row_tables.hpp"
#include "intrinsics.hpp"

namespace betaalign {

// Some anti-diagonals in a row, each with the same cursors in a. They are stored one after the other.
struct Sweep {
    static constexpr int DIAGONALS = 8;

    int sum;          // of the cursors on the first of them
    int first, size;  // in whole vectors
    size_t start;     // among the cursors of all sweeps

    int stop() const { return first + size; }
};

class Emissions {
public:
    // Along a diagonal the cursor in a rises, so b is held reversed.
    template <int L>
    void prepare(const RowTables& given_a, const RowTables& b, const PairModel& model, Lanes<L> lanes) {
        a = &given_a;
        length_b = b.row.length();
        truth = model.truth;
        odds_b.clear(a->states, length_b);
        embedding_b.clear(a->channel_pairs, length_b);
        for (int state = 0; state < a->states; ++state)
            std::reverse_copy(b.shares[state], b.shares[state] + length_b + 1, odds_b[state]);
        for (int pair = 0; pair < a->channel_pairs; ++pair)
            std::reverse_copy(b.embedding[pair], b.embedding[pair] + length_b + 1, embedding_b[pair]);
        weigh_by_odds(model, lanes);
    }

    // Of the matches that lead into each cell. They are zero where there is no such match.
    template <int L>
    void fill(const Sweep& sweep, float* odds, Lanes<L> lanes) const {
        for (int block = 0; block < sweep.size; block += L) {
            const int cursor = sweep.first + block, reversed = length_b - sweep.sum + cursor;
            multiply_profiles(cursor, reversed, odds + block, sweep.size, lanes);
            if (a->channel_pairs) multiply_embeddings(cursor, reversed, odds + block, sweep.size, lanes);
        }
        if (truth) tilt(sweep, odds);
    }

private:
    static constexpr float HIGHEST_ODDS = 0x1p18f;  // so that no weight can overflow within a sweep

    const RowTables* a = nullptr;
    const Truth* truth = nullptr;
    int length_b = 0;
    Planes<float> odds_b;
    Planes<int32_t> embedding_b;

    // From the shares of b's own states to its odds against each state of a.
    template <int L>
    void weigh_by_odds(const PairModel& model, Lanes<L>) {
        using Vector = typename Floats<L>::Vector;
        const int states = a->states;
        for (int block = 0; block < length_b; block += L) {
            Vector own[MAX_STATES];
            for (int state = 0; state < states; ++state) own[state] = *(Vector*)&odds_b[state][block];
            for (int state = 0; state < states; state += 4) {
                Vector sums[4] = {};
                for (int other = 0; other < states; ++other)
                    for (int k = 0; k < 4; ++k) sums[k] += own[other] * model.odds[(state + k) * model.codes + other];
                for (int k = 0; k < 4; ++k) *(Vector*)&odds_b[state + k][block] = sums[k];
            }
        }
    }

    template <int L>
    void multiply_profiles(int cursor, int reversed, float* odds, long size, Lanes<L>) const {
        using Vector = typename Floats<L>::Vector;
        const float *mine = a->shares[0] + cursor, *yours = odds_b[0] + reversed;
        Vector sums[Sweep::DIAGONALS] = {};
        for (int state = 0; state < a->states; ++state, mine += a->shares.stride, yours += odds_b.stride)
            for (int k = 0; k < Sweep::DIAGONALS; ++k) sums[k] += *(const Vector*)mine * *(const Vector*)(yours - k);
        for (int k = 0; k < Sweep::DIAGONALS; ++k) *(Vector*)&odds[k * size] = sums[k];
    }

    template <int L>
    void multiply_embeddings(int cursor, int reversed, float* odds, long size, Lanes<L>) const {
        using Vector = typename Ints<L>::Vector;
        const int32_t *mine = a->embedding[0] + cursor, *yours = embedding_b[0] + reversed;
        Vector sums[Sweep::DIAGONALS] = {};
        for (int pair = 0; pair < a->channel_pairs; ++pair, mine += a->embedding.stride, yours += embedding_b.stride)
            for (int k = 0; k < Sweep::DIAGONALS; ++k)
                add_pair_products(sums[k], Vector(*(const Vector*)mine), Vector(*(const Vector*)(yours - k)));
        int32_t products[Sweep::DIAGONALS][L];
        for (int k = 0; k < Sweep::DIAGONALS; ++k) *(Vector*)products[k] = sums[k];
        for (int k = 0; k < Sweep::DIAGONALS; ++k, odds += size)
#pragma omp simd simdlen(L)
            for (int lane = 0; lane < L; ++lane) {
                const float likeness = float(products[k][lane]) * (RowTables::UNIT * RowTables::UNIT);
                odds[lane] = lesser(odds[lane] * fast_exp(lesser(greater(likeness, -20.f), 20.f)), HIGHEST_ODDS);
            }
    }

    void tilt(const Sweep& sweep, float* odds) const {
        for (int sum = sweep.sum; sum < sweep.sum + Sweep::DIAGONALS; ++sum)
            for (int cursor = sweep.first; cursor < sweep.stop(); ++cursor, ++odds)
                if (*odds > 0) *odds = lesser(*odds * truth->factor(cursor - 1, sum - cursor - 1), HIGHEST_ODDS);
    }
};

}  // namespace betaalign
