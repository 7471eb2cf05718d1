// Forward-backward of a pair HMM, one anti-diagonal at a time.
//
// A path weighs the same in both directions, so the backward pass is the forward pass over the reversed sequences. Each
// cell has its own binary exponent, so nothing can underflow.
#pragma once

#include <cmath>
#include <vector>

#include "hmm/emissions.hpp"

namespace betaalign {

// What a caller needs of each cell. Each level has all before it.
enum Detail { MATCHES, NEXT_STEPS, VISITS };

// The cells with cursor_a + cursor_b == sum. Entry k is the cell with cursor_a == top - k.
struct Diagonal {
    int sum, top, size;
    const float* match;         // posterior of a match of the letters after the cursors
    const float* boundary;      // that of a path's step ending, and the next beginning, at the cell
    const float* share[STEPS];  // that of each next step, given a boundary
    const float* visit;         // that of a boundary, or of a huge gap passing through
};

class PairHmm {
public:
    // Calls visitor(diagonal, lanes) from the last diagonal to the first. Returns the log of all paths' weight.
    template <Detail DETAIL, class Visitor>
    double run(const Row& a, const Row& b, const PairModel& model, Visitor visitor) {
        const Band band(a.codes, b.codes, {model.odds, model.codes, model.states}, guided_anchors(a, b), model.reach);
        prepare(a, b, model, band, DETAIL == VISITS);
        vectorised([&](auto lanes) {
            emissions.prepare(a, b, model, band, lanes);
            forward<DETAIL>(band, lanes);
            backward<DETAIL>(band, visitor, lanes);
        });
        return std::log(double(all_paths)) + all_exponent * std::log(2.0);
    }

private:
    static constexpr int32_t NO_PATH = -(1 << 29);
    enum Plane { TOTAL, OPEN = ONLY_A, PLANES = STEPS };  // OPEN + k: paths whose gap of that step may go on
    enum Way { FORWARD, BACKWARD };

    struct Cells {
        int sum, low, size;
        long kept;          // where the forward pass keeps the first of them
        const float* odds;  // of the matches that lead into them
    };

    Emissions emissions;
    int length_a = 0, length_b = 0, stride = 0, stride_b = 0;
    // Kinds by the other row's cursors: the weight of taking letters of this one. A huge gap's extension follows.
    std::vector<float> gaps_a, gaps_b;
    std::vector<float> boundaries;  // by the cursors of b
    std::vector<float> rolling, shares, matches, boundary, visit;
    std::vector<int32_t> rolling_exponent;
    std::vector<long> starts;  // of each diagonal in the tables of the forward pass
    std::vector<float> kept_odds, kept_total, kept_in_a, kept_in_b;
    std::vector<int32_t> kept_exponent;
    float all_paths = 0;
    int32_t all_exponent = 0;

    void prepare(const Row& a, const Row& b, const PairModel& model, const Band& band, bool has_visits) {
        length_a = a.length();
        length_b = b.length();
        stride = length_a + 2 * MAX_LANES;
        stride_b = length_b + 2 * MAX_LANES;
        for (auto* row : {&matches, &boundary, &visit}) row->resize(stride);
        shares.resize(STEPS * stride);
        auto make_room = [cells = band.cells + 4 * MAX_LANES](auto& table) {
            if (cells > table.size()) table = std::decay_t<decltype(table)>(cells);
        };
        make_room(kept_odds);
        make_room(kept_total);
        make_room(kept_exponent);
        if (has_visits) {
            make_room(kept_in_a);
            make_room(kept_in_b);
        }
        gaps_a.assign((GAP_KINDS + 1) * stride_b, 1.f);
        gaps_b.assign((GAP_KINDS + 1) * stride, 1.f);
        for (int j = 0; j <= length_b; ++j) gaps_a[GAP_KINDS * stride_b + length_b - j] = model.huge_extension(b, j);
        for (int i = 0; i <= length_a; ++i) gaps_b[GAP_KINDS * stride + i] = model.huge_extension(a, i);
        for (int kind = 0; kind < GAP_KINDS; ++kind) {
            for (int j = 0; j <= length_b; ++j) gaps_a[kind * stride_b + length_b - j] = model.gap_weight(b, kind, j);
            for (int i = 0; i <= length_a; ++i) gaps_b[kind * stride + i] = model.gap_weight(a, kind, i);
        }
        boundaries.assign(stride_b, 1.f);
        for (int j = 0; j < int(b.habits.size()); ++j) boundaries[length_b - j] = b.habits[j].boundary;
    }

    template <Detail DETAIL, int L>
    void forward(const Band& band, Lanes<L> lanes) {
        start_paths();
        starts.assign(1, 2 * MAX_LANES);
        for (int sum = 0; sum <= length_a + length_b; ++sum) {
            const int low = band.low[sum], size = band.high[sum] - low + 1;
            float* odds = &kept_odds[starts[sum]];
            emissions.fill(sum, low, size, odds, lanes);
            if (sum == 0) odds[0] = 1;
            advance<FORWARD, DETAIL>({sum, low, size, starts[sum], odds}, lanes);
            starts.push_back(starts[sum] + size);
        }
        all_paths = kept_total[starts.back() - 1];
        all_exponent = kept_exponent[starts.back() - 1];
    }

    template <Detail DETAIL, class Visitor, int L>
    void backward(const Band& band, Visitor& visitor, Lanes<L> lanes) {
        for (auto row = gaps_a.begin(); row != gaps_a.end(); row += stride_b) std::reverse(row, row + length_b + 1);
        for (auto row = gaps_b.begin(); row != gaps_b.end(); row += stride) std::reverse(row, row + length_a + 1);
        std::reverse(boundaries.begin(), boundaries.begin() + length_b + 1);
        start_paths();
        const int last = length_a + length_b;
        for (int sum = last; sum >= 0; --sum) {
            const int top = band.high[sum], size = top - band.low[sum] + 1;
            // The match out of a cell is the one into a cell two diagonals on. At the end, the first odds, 1, serve.
            const long next = sum + 2 <= last ? starts[sum + 2] + top + 1 - band.low[sum + 2] : starts[0];
            advance<BACKWARD, DETAIL>({last - sum, length_a - top, size, starts[sum + 1] - 1, &kept_odds[next]}, lanes);
            Diagonal diagonal{sum, top, size, matches.data(), boundary.data(), {}, visit.data()};
            for (int step = 0; step < STEPS; ++step) diagonal.share[step] = &shares[step * stride];
            visitor(diagonal, lanes);
        }
    }

    float* plane(int sum, int which) { return &rolling[((sum + 3) % 3 * PLANES + which) * stride + 1]; }
    int32_t* exponents(int sum) { return &rolling_exponent[(sum + 3) % 3 * stride + 1]; }

    // The empty path enters the first cell as a match of weight one.
    void start_paths() {
        rolling.assign(3 * PLANES * stride, 0.f);
        rolling_exponent.assign(3 * stride, NO_PATH);
        plane(-2, TOTAL)[-1] = 1;
        exponents(-2)[-1] = 0;
    }

    // The recursion, for one diagonal. Backwards, the tables of the forward pass are read from right to left.
    template <Way WAY, Detail DETAIL, int L>
    void advance(Cells cells, Lanes<L>) {
        const auto [sum, low, size, kept, match_odds] = cells;
        const long s = stride, t = stride_b, offset_b = length_b - sum + low;
        const float *older = plane(sum - 2, TOTAL) + low, *old = plane(sum - 1, TOTAL) + low, *odds = match_odds;
        const int32_t *older_exponent = exponents(sum - 2) + low, *old_exponent = exponents(sum - 1) + low;
        const float *weight_a = &gaps_a[offset_b], *weight_b = &gaps_b[low], *at_b = &boundaries[offset_b];
        float *fresh = plane(sum, TOTAL) + low, *part = shares.data(), *totals = &kept_total[kept];
        float *in_a = DETAIL == VISITS ? &kept_in_a[kept] : nullptr,
              *in_b = DETAIL == VISITS ? &kept_in_b[kept] : nullptr;
        float *matched = matches.data(), *bounded = boundary.data(), *visited = visit.data();
        int32_t *fresh_exponent = exponents(sum) + low, *total_exponent = &kept_exponent[kept];
        const float per_path = 1 / all_paths;
        const int32_t whole_exponent = all_exponent;
        const long count = whole_vectors<L>(size);
#pragma omp simd simdlen(L)
        for (long k = 0; k < count; ++k) {
            const int32_t exponent = greater(older_exponent[k - 1], greater(old_exponent[k - 1], old_exponent[k]));
            const float scale_a = power_of_two(old_exponent[k - 1] - exponent);
            const float scale_b = power_of_two(old_exponent[k] - exponent);
            const float scale_both = power_of_two(older_exponent[k - 1] - exponent);
            // The scales come last, so that the processor need not wait for them.
            const float short_a = old[1 * s + k - 1], short_b = old[4 * s + k];
            const float long_a = old[2 * s + k - 1], long_b = old[5 * s + k];
            const float far_a = old[3 * s + k - 1], far_b = old[6 * s + k];
            const float habit = at_b[k], by_match = older[k - 1] * odds[WAY == FORWARD ? k : -k];
            const float by_short_a = weight_a[k] * short_a, by_short_b = weight_b[k] * habit * short_b;
            const float by_long_a = weight_a[t + k] * long_a, by_long_b = weight_b[s + k] * habit * long_b;
            const float by_far_a = weight_a[2 * t + k] * far_a, by_far_b = weight_b[2 * s + k] * far_b;
            const float total = (by_match * scale_both + 1e-30f) + (by_short_a + by_long_a + by_far_a) * scale_a +
                                (by_short_b + by_long_b + by_far_b) * scale_b;
            const int32_t shift = (bits_of(total) >> 23) - 127;
            const float scale = float_of(0x7f000000 - (bits_of(total) & 0x7f800000)), inverse = 1 / total;
            const float mantissa = float_of((bits_of(total) & 0x007fffff) | 0x3f800000);
            const float from_a = scale_a * scale, from_b = scale_b * scale, match = by_match * scale_both;
            fresh_exponent[k] = exponent + shift;
            fresh[k] = mantissa;
            fresh[1 * s + k] = mantissa + EXTENSION[SHORT_GAP] * short_a * from_a;
            fresh[2 * s + k] = mantissa + EXTENSION[LONG_GAP] * long_a * from_a;
            fresh[3 * s + k] = mantissa + weight_a[3 * t + k] * far_a * from_a;
            fresh[4 * s + k] = mantissa * habit + EXTENSION[SHORT_GAP] * short_b * from_b;
            fresh[5 * s + k] = mantissa * habit + EXTENSION[LONG_GAP] * long_b * from_b;
            fresh[6 * s + k] = mantissa + weight_b[3 * s + k] * far_b * from_b;
            const float per_a = scale_a * inverse, per_b = scale_b * inverse;
            if constexpr (WAY == FORWARD) {
                totals[k] = mantissa;
                total_exponent[k] = exponent + shift;
                if constexpr (DETAIL == VISITS) {
                    in_a[k] = far_a * per_a * EXTENSION[HUGE_GAP];
                    in_b[k] = far_b * per_b * EXTENSION[HUGE_GAP];
                }
            } else {
                const int32_t both = lesser(total_exponent[-k] + exponent + shift - whole_exponent, 4);
                const float before = totals[-k] * per_path * power_of_two(both);
                matched[k] = before * (match * scale);
                if constexpr (DETAIL >= NEXT_STEPS) {
                    bounded[k] = before * mantissa;
                    part[k] = match * inverse;
                    part[1 * s + k] = by_short_a * per_a;
                    part[2 * s + k] = by_long_a * per_a;
                    part[3 * s + k] = by_far_a * per_a;
                    part[4 * s + k] = by_short_b * per_b;
                    part[5 * s + k] = by_long_b * per_b;
                    part[6 * s + k] = by_far_b * per_b;
                }
                if constexpr (DETAIL == VISITS)
                    visited[k] =
                        before * mantissa * (1 + in_a[-k] * (by_far_a * per_a) + in_b[-k] * (by_far_b * per_b));
            }
        }
        // No path leads through the cells on either side, since their weights vanish beside any other.
        fresh_exponent[-1] = fresh_exponent[size] = NO_PATH;
    }
};

// The entries from first to last hold every value above a floor; none does if first > last.
struct Span {
    int first, last;
};

template <int L>
Span span_above(const float* values, int size, float floor, Lanes<L>) {
    int first = size, last = -1;
    for (int block = 0; block < size; block += L) {
        int found = 0;
#pragma omp simd reduction(| : found)
        for (int k = block; k < block + L; ++k) found |= (values[k] > floor) & (k < size);
        if (found) {
            first = lesser(first, block);
            last = lesser(block + L, size) - 1;
        }
    }
    while (first <= last && !(values[first] > floor)) ++first;
    while (first <= last && !(values[last] > floor)) --last;
    return {first, last};
}

}  // namespace betaalign
