// The weights of a pair HMM.
//
// A path is a series of matches and whole gaps. A match weighs its odds; a gap of some kind and length weighs
// weight[kind] * extension[kind] ^ (length - 1).
#pragma once

#include "hmm/row.hpp"

namespace betaalign {

constexpr float EXTENSION[GAP_KINDS] = {0.38f, 0.9f, 0.993f};

// The steps out of a cell: a match, a gap that takes letters of a alone, a gap that takes letters of b alone.
constexpr int MATCH = 0, ONLY_A = 1, ONLY_B = ONLY_A + GAP_KINDS, STEPS = ONLY_B + GAP_KINDS;

struct PairModel {
    const float* odds;  // codes by codes, of which the first are the states
    int codes, states;
    const float* weight;            // one per kind, then that of a huge gap before or after a whole sequence
    const int* partners = nullptr;  // in training: the only match of each letter of a, which is all but forced

    static constexpr float INSISTENCE = 1e5f;
    static constexpr float AT_A_BREAK = 0.05f;  // the weight of a huge gap over letters that are missing

    // A path may close a gap and open another, so where that is cheap, going on must cost more. Otherwise a gap would
    // gain by its length.
    float huge_extension(const Row& row, int cursor) const {
        return EXTENSION[HUGE_GAP] - (row.has_break(cursor) ? AT_A_BREAK : 0);
    }

    // Of a gap in a row, at a cursor.
    float gap_weight(const Row& row, int kind, int cursor) const {
        if (row.has_break(cursor)) return kind == HUGE_GAP ? AT_A_BREAK : 1e-9f;
        bool at_an_end = kind == HUGE_GAP && (cursor == 0 || cursor == row.length());
        return weight[at_an_end ? GAP_KINDS : kind] * row.gap_factor(kind, cursor);
    }
};

}  // namespace betaalign
