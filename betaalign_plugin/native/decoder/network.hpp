// Inference for the network of training/network.py.
#pragma once

#include <vector>

#include "decoder/cursors.hpp"
#include "simd.hpp"

namespace betaalign {

constexpr int HEADS = 4;
constexpr int WIDTH_UNIT = 2 * MAX_LANES;  // every layer's width is a multiple of this

struct Dense {
    int inputs, outputs;
    AlignedVector<float> weight;  // inputs by outputs
    std::vector<float> bias;

    // out += in * weight + bias, for each of the rows.
    template <int L>
    void add(const float* in, float* out, int rows, Lanes<L> lanes) const {
        int row = 0;
        for (; row + 5 <= rows; row += 5) add_tiles<5, 2>(in + row * inputs, out + row * outputs, lanes);
        for (; row + 2 <= rows; row += 2) add_rows<2>(in + row * inputs, out + row * outputs, lanes);
        if (row < rows) add_rows<1>(in + row * inputs, out + row * outputs, lanes);
    }

private:
    template <int ROWS, int L>
    void add_rows(const float* in, float* out, Lanes<L> lanes) const {
        if (outputs % (4 * L))
            add_tiles<ROWS, 2>(in, out, lanes);
        else
            add_tiles<ROWS, 4>(in, out, lanes);
    }

    template <int ROWS, int VECTORS, int L>
    void add_tiles(const float* in, float* out, Lanes<L>) const {
        using Vector = typename Floats<L>::Vector;
        for (int start = 0; start < outputs; start += VECTORS * L) {
            Vector sums[ROWS][VECTORS];
            for (int row = 0; row < ROWS; ++row)
                for (int v = 0; v < VECTORS; ++v)
                    sums[row][v] =
                        *(const Vector*)&bias[start + v * L] + *(Vector*)(out + row * outputs + start + v * L);
            for (int input = 0; input < inputs; ++input)
                for (int row = 0; row < ROWS; ++row)
                    for (int v = 0; v < VECTORS; ++v)
                        sums[row][v] +=
                            in[row * inputs + input] * *(const Vector*)&weight[input * outputs + start + v * L];
            for (int row = 0; row < ROWS; ++row)
                for (int v = 0; v < VECTORS; ++v) *(Vector*)(out + row * outputs + start + v * L) = sums[row][v];
        }
    }
};

struct Network {
    struct Round {
        Dense gather, update, scatter, mix;
    };

    Dense embed;
    std::vector<Round> rounds;
    Dense own, others;
    std::vector<float> verdict;
    float verdict_bias;
};

// The network at one state: read() looks at all pairs once, and logit() then decides the rows in order.
class Reading {
public:
    Reading(const Network& network, int rows)
        : network(network),
          rows(rows),
          pair_width(network.embed.outputs),
          row_width(network.own.outputs),
          pairs(rows * rows * pair_width),
          active(pairs.size()),
          attention(rows * rows * HEADS),
          pooled(rows * HEADS * pair_width),
          hidden(rows * row_width),
          state(hidden.size()),
          sent(rows * 2 * pair_width),
          leaning(hidden.size()) {}

    // embed(table) fills a table of rows by rows with the first layer's output. The diagonal is not read.
    template <class Embed>
    void read(Embed embed) {
        clear(pairs);
        clear(state);
        embed(pairs.data());
        vectorised([&](auto lanes) {
            int channel = 0;
            for (auto& round : network.rounds) {
                attend(channel);
                for (int row = 0; row < rows; ++row) {
                    Pattern rest = ~(Pattern(1) << row);
                    pool(row, rows, rest, rest, &pooled[row * HEADS * pair_width], lanes);
                }
                clear(hidden);
                clear(sent);
                round.gather.add(pooled.data(), hidden.data(), rows, lanes);
                rectify(hidden.data(), hidden.data(), hidden.size());
                round.update.add(hidden.data(), state.data(), rows, lanes);
                round.scatter.add(state.data(), sent.data(), rows, lanes);
                round.mix.add(active.data(), pairs.data(), rows * rows, lanes);
                add_rows_to_pairs(lanes);
                channel += HEADS;
            }
            attend(channel);
            clear(leaning);
            network.own.add(state.data(), leaning.data(), rows, lanes);
        });
    }

    // The log odds of a residue in this row, given which of the rows before it have one.
    float logit(int row, Pattern residues) {
        float total = 0;
        vectorised([&](auto lanes) {
            pool(row, row, residues, ~residues, pooled.data(), lanes);
            std::copy_n(&leaning[row * row_width], row_width, hidden.data());
            network.others.add(pooled.data(), hidden.data(), 1, lanes);
            // Partial sums of a fixed width give the same result on every instruction set.
            float sums[MAX_LANES] = {};
            for (int start = 0; start < row_width; start += MAX_LANES)
#pragma omp simd
                for (int k = 0; k < MAX_LANES; ++k)
                    sums[k] += greater(hidden[start + k], 0.f) * network.verdict[start + k];
            for (float sum : sums) total += sum;
        });
        return total + network.verdict_bias;
    }

private:
    const Network& network;
    const int rows, pair_width, row_width;
    AlignedVector<float> pairs, active, attention, pooled, hidden, state, sent, leaning;

    static void clear(AlignedVector<float>& values) { std::fill(values.begin(), values.end(), 0.f); }

    static void rectify(const float* in, float* out, int count) {
#pragma omp simd
        for (int k = 0; k < count; ++k) out[k] = greater(in[k], 0.f);
    }

    // A few channels of the pairs serve as attention logits.
    void attend(int channel) {
        rectify(pairs.data(), active.data(), pairs.size());
        float* weights = attention.data();
        for (int pair = 0; pair < rows * rows; ++pair)
            std::memcpy(weights + pair * HEADS, &pairs[pair * pair_width + channel], HEADS * sizeof(float));
        const int count = attention.size();
#pragma omp simd
        for (int k = 0; k < count; ++k) weights[k] = fast_exp(lesser(greater(weights[k], -20.f), 20.f));
    }

    // The first half of the heads sees the rows in one pattern, and the second half those in the other.
    template <int L>
    void pool(int row, int seen, Pattern first, Pattern second, float* out, Lanes<L>) const {
        using Vector = typename Floats<L>::Vector;
        for (int start = 0; start < pair_width; start += 2 * L) {
            Vector sums[HEADS][2] = {};
            float totals[HEADS] = {1, 1, 1, 1};
            for (int other = 0; other < seen; ++other) {
                const Vector* values = (const Vector*)&active[(row * rows + other) * pair_width + start];
                for (int head = 0; head < HEADS; ++head) {
                    if (!has(head < HEADS / 2 ? first : second, other)) continue;
                    float weight = attention[(row * rows + other) * HEADS + head];
                    totals[head] += weight;
                    sums[head][0] += weight * values[0];
                    sums[head][1] += weight * values[1];
                }
            }
            for (int head = 0; head < HEADS; ++head)
                for (int v = 0; v < 2; ++v)
                    *(Vector*)(out + head * pair_width + start + v * L) = sums[head][v] * (1 / totals[head]);
        }
    }

    template <int L>
    void add_rows_to_pairs(Lanes<L>) {
        for (int mine = 0; mine < rows; ++mine)
            for (int yours = 0; yours < rows; ++yours) {
                float* pair = &pairs[(mine * rows + yours) * pair_width];
                const float *from_mine = &sent[2 * mine * pair_width],
                            *from_yours = &sent[(2 * yours + 1) * pair_width];
                for (int block = 0; block < pair_width; block += L)
#pragma omp simd
                    for (int k = block; k < block + L; ++k) pair[k] += from_mine[k] + from_yours[k];
            }
    }
};

}  // namespace betaalign
