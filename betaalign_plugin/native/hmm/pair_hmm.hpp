// Forward-backward of a pair HMM, one anti-diagonal at a time.
//
// Each cursor in a has its own binary exponent, which is set anew for each sweep, so nothing can underflow. The
// backward pass is the forward pass differentiated. It shares those exponents, and so its values times the forward ones
// are posteriors. It leaves out the cursors that next to no path leads through.
#pragma once

#include <cmath>

#include "hmm/band.hpp"
#include "hmm/emissions.hpp"

namespace betaalign {

// What a caller needs of each cell. Each level has all before it.
enum Detail { MATCHES, NEXT_STEPS, VISITS };

// Cells with cursor_a + cursor_b == sum. Entry k is the cell with cursor_a == first + k.
struct Diagonal {
    int sum, first, size;
    const float* match;         // posterior of a match of the residues after the cursors
    const float* boundary;      // that of a path's step ending, and the next beginning, at the cell
    const float* share[STEPS];  // that of each next step, given a boundary
    const float* visit;         // that of a boundary, or of a huge gap passing through
};

class PairHmm {
public:
    // Calls visitor(diagonal, lanes) from the last diagonal to the first. Returns the log of all paths' weight.
    template <Detail DETAIL, class Visitor>
    double run(const RowTables& a, const RowTables& b, const PairModel& model, Visitor visitor) {
        const Odds odds{model.odds, model.codes, model.states};
        const Band band(a.row.codes, b.row.codes, odds, guided_anchors(a.row, b.row), model.reach);
        length_a = a.row.length();
        length_b = b.row.length();
        vectorised([&](auto lanes) {
            plan_sweeps(band, DETAIL == VISITS, lanes);
            prepare_gaps(a, b, model);
            emissions.prepare(a, b, model, lanes);
            forward<DETAIL>(lanes);
            backward<DETAIL>(visitor, lanes);
        });
        return std::log(double(all_paths)) + exponents[0][length_a] * std::log(2.0);
    }

private:
    static constexpr int DIAGONALS = Sweep::DIAGONALS;
    static constexpr int USUAL_EXPONENT = -48;  // at the start of a sweep; weights rise much faster than they fall
    static constexpr float NEGLIGIBLE = 1e-7f * 0x1p48f;  // in the backward pass
    static constexpr int SPARE = 6;                       // cursors that it keeps beside those that are not

    // Of `paths`: those at a boundary, on even and on odd diagonals; and those whose gap of a step may go on.
    enum Plane { EVEN, ODD, IN_A, IN_B = IN_A + GAP_KINDS, PLANES = IN_B + GAP_KINDS };
    enum Weight { HUGE_EXTENSION = GAP_KINDS, HABIT };           // after those of opening each kind of gap
    enum Output { MATCHED = STEPS, BOUNDED, VISITED, OUTPUTS };  // after the share of each step

    int length_a = 0, length_b = 0;
    Emissions emissions;
    std::vector<Sweep> sweeps;
    Planes<float> gaps_a, gaps_b;  // for taking residues of a, by the reversed cursors in b; and of b, by those in a
    Planes<float> paths, outputs;
    Planes<int32_t> exponents;
    // What the forward pass keeps. For each sweep's cursors: the factor by which it rescaled them, and that from the
    // scale of the cursor before.
    AlignedVector<float> rescalings, ratios;
    AlignedVector<float> kept_odds, kept_total, kept_in_a, kept_in_b;
    float all_paths = 0;

    template <int L>
    void plan_sweeps(const Band& band, bool has_visits, Lanes<L>) {
        const int last = length_a + length_b;
        size_t cursors = 0;
        sweeps.clear();
        for (int sum = 0; sum <= last; sum += DIAGONALS) {
            const int first = band.low[greater(sum - 2, 0)] & -L;
            const int size = whole_vectors<L>(band.high[lesser(sum + DIAGONALS - 1, last)] + 1 - first);
            sweeps.push_back({sum, first, size, std::exchange(cursors, cursors + size)});
        }
        for (auto* table : {&rescalings, &ratios}) make_room(*table, cursors);
        for (auto* table : {&kept_odds, &kept_total}) make_room(*table, cursors * DIAGONALS);
        for (auto* table : {&kept_in_a, &kept_in_b}) make_room(*table, has_visits * cursors * DIAGONALS);
    }

    void prepare_gaps(const RowTables& a, const RowTables& b, const PairModel& model) {
        gaps_a.clear(HABIT + 1, length_b);
        gaps_b.clear(HABIT, length_a);
        b.fill_gap_weights(model, gaps_a);
        a.fill_gap_weights(model, gaps_b);
        for (int cursor = 0; cursor <= length_b; ++cursor) gaps_a[HABIT][cursor] = b.row.habit(cursor).boundary;
        for (int plane = 0; plane <= HABIT; ++plane) std::reverse(gaps_a[plane], gaps_a[plane] + length_b + 1);
    }

    template <Detail DETAIL, int L>
    void forward(Lanes<L> lanes) {
        paths.clear(PLANES, length_a);
        exponents.clear(1, length_a);
        std::fill(exponents[0] - 1, exponents[0] + 1, -USUAL_EXPONENT);
        paths[EVEN][-1] = power_of_two(USUAL_EXPONENT);  // the empty path enters the first cell as a match
        int reached = 0;
        for (const Sweep& sweep : sweeps) {
            rescale(sweep, reached, lanes);
            reached = lesser(reached + DIAGONALS, sweep.stop());
            emissions.fill(sweep, &kept_odds[sweep.start * DIAGONALS], lanes);
            if (sweep.sum == 0) kept_odds[0] = 1;
            for (int sum = sweep.sum; sum <= last_sum(sweep); ++sum) advance<DETAIL>(sweep, sum, lanes);
        }
        all_paths = paths[(length_a + length_b) % 2][length_a];
    }

    int last_sum(const Sweep& sweep) const { return lesser(sweep.sum + DIAGONALS - 1, length_a + length_b); }

    // A huge gap forgets next to nothing, so it is about the greatest of a cursor's weights. The cursors that no path
    // has reached yet take the exponent of the last that one has.
    template <int L>
    void rescale(const Sweep& sweep, int reached, Lanes<L>) {
        float *factors = &rescalings[sweep.start], *ratio = &ratios[sweep.start], *own = paths[0] + sweep.first;
        int32_t* exponent = exponents[0] + sweep.first;
        const long s = paths.stride, size = sweep.size;
#pragma omp simd simdlen(L)
        for (long k = 0; k < size; ++k) {
            const float greatest = greater(own[(IN_A + HUGE_GAP) * s + k], own[(IN_B + HUGE_GAP) * s + k]);
            const int32_t shift = greatest > 0 ? lesser((bits_of(greatest) >> 23) - 127 - USUAL_EXPONENT, 126) : 0;
            const float factor = power_of_two(-shift);
            factors[k] = factor;
            exponent[k] += shift;
#pragma GCC unroll 8
            for (int plane = 0; plane < PLANES; ++plane) own[plane * s + k] *= factor;
        }
        std::fill(exponents[0] + reached, exponents[0] + sweep.stop(), exponents[0][reached - 1]);
#pragma omp simd simdlen(L)
        for (long k = 0; k < size; ++k) ratio[k] = power_of_two(lesser(exponent[k - 1] - exponent[k], 126));
        if (sweep.first) ratio[0] = 0;  // the cursor before has left the band
    }

    // The recursion, in place, and so from the last cursor to the first.
    template <Detail DETAIL, int L>
    void advance(const Sweep& sweep, int sum, Lanes<L>) {
        using Vector = typename Floats<L>::Vector;
        constexpr VectorAt<L> at;
        const long s = paths.stride, t = gaps_a.stride;
        const size_t kept = sweep.start * DIAGONALS + (sum - sweep.sum) * sweep.size;
        float *totals = paths[sum % 2] + sweep.first, *in_a = paths[IN_A] + sweep.first,
              *in_b = paths[IN_B] + sweep.first;
        const float *weight_a = gaps_a[0] + length_b - sum + sweep.first, *weight_b = gaps_b[0] + sweep.first;
        const float *odds = &kept_odds[kept], *ratio = &ratios[sweep.start];
        float *total_of = &kept_total[kept], *in_a_of = kept_in_a.data(), *in_b_of = kept_in_b.data();
        for (long k = sweep.size - L; k >= 0; k -= L) {
            const Vector scale = at(ratio, k), habit = at(weight_a, HABIT * t + k);
            const Vector short_a = at(in_a, k - 1) * scale, short_b = at(in_b, k);
            const Vector long_a = at(in_a, s + k - 1) * scale, long_b = at(in_b, s + k);
            const Vector huge_a = at(in_a, 2 * s + k - 1) * scale, huge_b = at(in_b, 2 * s + k);
            const Vector by_b =
                habit * (at(weight_b, k) * short_b + at(weight_b, s + k) * long_b) + at(weight_b, 2 * s + k) * huge_b;
            const Vector total = (at(totals, k - 1) * scale * at(odds, k) + by_b) +
                                 (at(weight_a, k) * short_a + at(weight_a, t + k) * long_a) +
                                 at(weight_a, 2 * t + k) * huge_a;
            at(totals, k) = at(total_of, k) = total;
            at(in_a, k) = total + EXTENSION[SHORT_GAP] * short_a;
            at(in_a, s + k) = total + EXTENSION[LONG_GAP] * long_a;
            at(in_a, 2 * s + k) = total + at(weight_a, HUGE_EXTENSION * t + k) * huge_a;
            at(in_b, k) = total * habit + EXTENSION[SHORT_GAP] * short_b;
            at(in_b, s + k) = total * habit + EXTENSION[LONG_GAP] * long_b;
            at(in_b, 2 * s + k) = total + at(weight_b, HUGE_EXTENSION * s + k) * huge_b;
            if constexpr (DETAIL == VISITS) {
                at(in_a_of, kept + k) = huge_a;
                at(in_b_of, kept + k) = huge_b;
            }
        }
    }

    template <Detail DETAIL, class Visitor, int L>
    void backward(Visitor& visitor, Lanes<L> lanes) {
        paths.clear(PLANES, length_a);
        outputs.clear(OUTPUTS, length_a);
        paths[(length_a + length_b) % 2][length_a] = 1 / all_paths;
        int low = length_a, high = length_a;  // the cursors that paths lead through
        int stop = sweeps.back().stop();      // never rises, since what lies beyond is out of date
        for (auto sweep = sweeps.rbegin(); sweep != sweeps.rend(); ++sweep) {
            const int first = greater((low - DIAGONALS - SPARE) & -L, sweep->first);
            stop = std::min({stop, int(whole_vectors<L>(high + SPARE)), sweep->stop()});
            for (int sum = last_sum(*sweep); sum >= sweep->sum; --sum) {
                retreat<DETAIL>(*sweep, sum, first, stop, lanes);
                const int start = greater(first, sum - length_b);
                const int size = std::min({stop, sum + 1, length_a + 1}) - start;
                Diagonal diagonal{sum, start, size, outputs[MATCHED] + start, outputs[BOUNDED] + start};
                for (int step = 0; step < STEPS; ++step) diagonal.share[step] = outputs[step] + start;
                diagonal.visit = outputs[VISITED] + start;
                visitor(diagonal, lanes);
            }
            std::tie(low, high) = unscale(*sweep, first, stop, lanes);
        }
    }

    // Takes the backward weights to the scale of the sweep before. Returns the first and last cursors that matter.
    template <int L>
    std::pair<int, int> unscale(const Sweep& sweep, int first, int stop, Lanes<L> lanes) {
        const float* factors = &rescalings[sweep.start + first - sweep.first];
        float *own = paths[0] + first, *sums = outputs[MATCHED] + first;
        const long s = paths.stride, size = stop - first;
#pragma omp simd simdlen(L)
        for (long k = 0; k < size; ++k) {
            float sum = 0;
#pragma GCC unroll 8
            for (int plane = 0; plane < PLANES; ++plane) {
                sum += own[plane * s + k];
                own[plane * s + k] *= factors[k];
            }
            sums[k] = sum;
        }
        auto [low, high] = span_above(sums, size, NEGLIGIBLE, lanes);
        if (low > high) std::tie(low, high) = std::pair(0, size - 1);
        const int dropped = (low - DIAGONALS - SPARE) & -L;
        for (int plane = 0; plane < PLANES; ++plane) {
            own[plane * s - 1] = 0;
            for (int k = 0; k < dropped; k += L) std::fill_n(&own[plane * s + k], L, 0.f);
        }
        return {first + low, first + high};
    }

    // Each cell passes its weight back to those that `advance` read, in place, and so from the first cursor on.
    template <Detail DETAIL, int L>
    void retreat(const Sweep& sweep, int sum, int first, int stop, Lanes<L>) {
        using Vector = typename Floats<L>::Vector;
        constexpr VectorAt<L> at;
        const long s = paths.stride, t = gaps_a.stride, size = stop - first;
        const size_t kept = sweep.start * DIAGONALS + (sum - sweep.sum) * sweep.size + first - sweep.first;
        float *totals = paths[sum % 2] + first, *in_a = paths[IN_A] + first, *in_b = paths[IN_B] + first;
        const float *weight_a = gaps_a[0] + length_b - sum + first, *weight_b = gaps_b[0] + first;
        const float *odds = &kept_odds[kept], *total_of = &kept_total[kept];
        float* out = outputs[0] + first;
        const float *in_a_of = kept_in_a.data(), *in_b_of = kept_in_b.data();
        const float* ratio = &ratios[sweep.start + first - sweep.first];
        for (long k = 0; k < size; k += L) {
            const Vector scale = at(ratio, k), habit = at(weight_a, HABIT * t + k), match = at(totals, k);
            const Vector short_a = at(in_a, k), long_a = at(in_a, s + k), huge_a = at(in_a, 2 * s + k);
            const Vector short_b = at(in_b, k), long_b = at(in_b, s + k), huge_b = at(in_b, 2 * s + k);
            const Vector total = (habit * (short_b + long_b) + (huge_b + match)) + (short_a + long_a + huge_a);
            const Vector before = at(total_of, k);
            at(totals, k - 1) = total * at(odds, k) * scale;
            at(in_a, k - 1) = (total * at(weight_a, k) + EXTENSION[SHORT_GAP] * short_a) * scale;
            at(in_a, s + k - 1) = (total * at(weight_a, t + k) + EXTENSION[LONG_GAP] * long_a) * scale;
            at(in_a, 2 * s + k - 1) =
                (total * at(weight_a, 2 * t + k) + at(weight_a, HUGE_EXTENSION * t + k) * huge_a) * scale;
            const Vector after_b = total * habit;
            at(in_b, k) = after_b * at(weight_b, k) + EXTENSION[SHORT_GAP] * short_b;
            at(in_b, s + k) = after_b * at(weight_b, s + k) + EXTENSION[LONG_GAP] * long_b;
            at(in_b, 2 * s + k) = total * at(weight_b, 2 * s + k) + at(weight_b, HUGE_EXTENSION * s + k) * huge_b;
            at(out, MATCHED * s + k) = before * match;
            if constexpr (DETAIL >= NEXT_STEPS) {
                const Vector inverse = 1 / (total + 1e-37f);
                const Vector steps[] = {match, short_a, long_a, huge_a, habit * short_b, habit * long_b, huge_b};
                for (int step = 0; step < STEPS; ++step) at(out, step * s + k) = steps[step] * inverse;
                at(out, BOUNDED * s + k) = before * total;
            }
            if constexpr (DETAIL == VISITS)
                at(out, VISITED * s + k) = before * total + EXTENSION[HUGE_GAP] * (at(in_a_of, kept + k) * huge_a +
                                                                                   at(in_b_of, kept + k) * huge_b);
        }
        totals[size - 1] = in_a[size - 1] = in_a[s + size - 1] = in_a[2 * s + size - 1] = 0;
    }
};

}  // namespace betaalign
