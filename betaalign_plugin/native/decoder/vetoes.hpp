// What the pair HMMs all but rule out for the next column. The network may not choose that: far from its training, as
// among long overhangs, it would leave the likely paths and never find back.
#pragma once

#include <array>

#include "decoder/cursors.hpp"

namespace betaalign {

struct Vetoes {
    // For each row, the others that its next residue cannot share a column with, and those that it cannot pass.
    std::array<Pattern, MAX_ROWS> apart{}, tied{};

    // Given the rows that have a residue in the column, and those that have a gap.
    bool allow_residue(int row, Pattern residues, Pattern gaps) const {
        return !(apart[row] & residues) && !(tied[row] & (gaps | apart[row]));
    }

    // A column needs a residue, so without one some undecided row must be left that can bring it.
    bool allow_gap(int row, Pattern residues, Pattern gaps, Pattern undecided) const {
        for (Pattern rest = residues; rest; rest &= rest - 1)
            if (has(tied[__builtin_ctz(rest)], row)) return false;
        for (Pattern rest = residues ? 0 : undecided; rest; rest &= rest - 1)
            if (allow_residue(__builtin_ctz(rest), 0, gaps | Pattern(1) << row)) return true;
        return residues;
    }
};

}  // namespace betaalign
