// A sequence to be placed, and what is found for it.
#pragma once

#include <array>

#include "hmm/chain.hpp"
#include "hmm/pair_model.hpp"
#include "placement/backbone.hpp"

namespace betaalign {

struct Placement {
    std::vector<int> columns;      // of each residue, or -1 if it is inserted
    std::vector<float> posterior;  // of that
    std::vector<float> inherited;  // how sure the relatives are of their own residues in those columns
    std::vector<Match> rivals;     // the posteriors of residues in other columns
    double log_odds = 0;           // of homology against chance

    // The rivals in whose columns the sequence has a gap.
    std::vector<Match> passed_over() const {
        std::vector<int> held;
        if (!rivals.empty()) std::remove_copy(columns.begin(), columns.end(), std::back_inserter(held), -1);
        std::vector<Match> passed;
        for (const Match& rival : rivals)
            if (!std::binary_search(held.begin(), held.end(), rival.yours)) passed.push_back(rival);
        return passed;
    }
};

struct Query {
    Row row;
    Kin kin;
    PairModel model;
    uint64_t seed;  // other than 0, it draws a placement at random, in place of the best
};

// Gap weights for a part of a sequence, whose ends are none.
inline std::array<float, GAP_KINDS + 1> pinned(const PairModel& model) {
    return {model.weight[SHORT_GAP], model.weight[LONG_GAP], model.weight[HUGE_GAP], model.weight[HUGE_GAP]};
}

}  // namespace betaalign
