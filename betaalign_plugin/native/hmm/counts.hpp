// A pair's expected matches and gaps: the expectation step of Baum-Welch.
#pragma once

#include "hmm/pair_hmm.hpp"

namespace betaalign {

// Adds a pair's expected matches (codes by codes) and gaps (by kind, then huge ones at an end) to the counts.
inline double count_events(PairHmm& hmm, const RowTables& a, const RowTables& b, const PairModel& model, float* matches,
                           float* gaps) {
    const int length_a = a.row.length(), length_b = b.row.length();
    return hmm.run<NEXT_STEPS>(a, b, model, [&](const Diagonal& diagonal, auto lanes) {
        for_each_above(diagonal.boundary, diagonal.size, 1e-3f, lanes, [&](int k) {
            int i = diagonal.first + k, j = diagonal.sum - i;
            auto mass = [&](int step) { return diagonal.boundary[k] * diagonal.share[step][k]; };
            if (i < length_a && j < length_b) matches[a.row.codes[i] * model.codes + b.row.codes[j]] += mass(MATCH);
            for (int kind : {SHORT_GAP, LONG_GAP}) gaps[kind] += mass(ONLY_A + kind) + mass(ONLY_B + kind);
            gaps[j == 0 || j == length_b ? GAP_KINDS : HUGE_GAP] += mass(ONLY_A + HUGE_GAP);
            gaps[i == 0 || i == length_a ? GAP_KINDS : HUGE_GAP] += mass(ONLY_B + HUGE_GAP);
        });
    });
}

}  // namespace betaalign
