// The weights of a pair HMM.
//
// A path is a series of matches and whole gaps. A match weighs its odds; a gap of some kind and length weighs
// weight[kind] * extension[kind] ^ (length - 1).
#pragma once

#include "hmm/row.hpp"

namespace betaalign {

constexpr float EXTENSION[GAP_KINDS] = {0.38f, 0.9f, 0.993f};

// The steps out of a cell: a match, a gap that takes residues of a alone, a gap that takes residues of b alone.
constexpr int MATCH = 0, ONLY_A = 1, ONLY_B = ONLY_A + GAP_KINDS, STEPS = ONLY_B + GAP_KINDS;

// In training: each residue's partner in the other row. True matches weigh `tilt` times as much, and false ones as
// much less. Two residues that have no known partner may or may not match.
struct Truth {
    static constexpr int UNKNOWN = -1, FOREIGN = -2;  // the second is homologous to nothing

    std::vector<int> of_a, of_b;
    float tilt;

    float factor(int i, int j) const {
        return of_a[i] == j ? tilt : of_a[i] == UNKNOWN && of_b[j] == UNKNOWN ? 1 : 1 / tilt;
    }
};

struct PairModel {
    const float* odds;  // codes by codes, of which the first are the states
    int codes, states;
    const float* weight;  // one per kind, then that of a huge gap before or after a whole sequence
    int reach = 0;        // as a Band takes it
    const Truth* truth = nullptr;

    float gap_weight(int kind, bool at_an_end) const {
        return weight[kind == HUGE_GAP && at_an_end ? GAP_KINDS : kind];
    }
};

}  // namespace betaalign
