// What the network reads of a pair of rows at their cursors. Stored models depend on this order.
#pragma once

#include "hmm/row.hpp"

namespace betaalign {

// A sided feature takes two places: one for the row that sees the pair, then one for the other.
namespace feature {

constexpr int SIDED = 2;

// Where the posteriors put the partner of the residue at a cursor, against the other cursor.
enum Partner { HERE, LATER, EARLIER = LATER + SIDED, PARTNERS = EARLIER + SIDED };

enum Feature {
    NEXT_MATCH,                            // the backward values' share of each next step
    NEXT_GAP,                              // sided, for each kind of gap
    VISIT = NEXT_GAP + GAP_KINDS * SIDED,  // the posterior of these cursors
    OFF_PATH,                              // how far they are from the likely paths
    BOTH_MOVE,                             // the posterior of the next column, given the gap that the pair is in
    ONE_MOVES,
    LOG_BOTH_MOVE = ONE_MOVES + SIDED,
    LOG_ONE_MOVES,
    LOG_EITHER_WAITS = LOG_ONE_MOVES + SIDED,
    DIRECT_PARTNER,  // each Partner, before and after consistency
    CONSISTENT_PARTNER = DIRECT_PARTNER + PARTNERS,
    SCORE_AHEAD = CONSISTENT_PARTNER + PARTNERS,  // the log odds of the next three matches
    SCORE_SHIFTED = SCORE_AHEAD + 3,              // and of the match after a gap of one
    IN_GAP = SCORE_SHIFTED + SIDED,
    GAP_LENGTH = IN_GAP + SIDED,
    IN_LAST_COLUMN = GAP_LENGTH + SIDED,
    AT_START = IN_LAST_COLUMN + SIDED,
    AT_END = AT_START + SIDED,
    SURPLUS = AT_END + SIDED,  // of the residues that are left
    COUNT
};

}  // namespace feature

constexpr int CURSOR_FEATURES = feature::COUNT;

}  // namespace betaalign
