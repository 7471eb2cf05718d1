// A profile's gaps are cheap among ragged columns, so unrelated flanks and insertions would be aligned there.
#pragma once

#include "placement/gaps.hpp"

namespace betaalign {

struct StrayScores {
    int match, mismatch, gap;
};

constexpr StrayScores OF_CLOSE_BASES{2, -3, -8}, OF_BASES{2, -2, -10}, OF_PROTEINS{3, -1, -8};

// Residues outside the reference leave the columns of other insertions, but for a stretch that resembles them.
inline void release_strays(const Row& query, const std::vector<Site>& sites, int states, StrayScores scores,
                           std::vector<int>& places) {
    constexpr int TELLING = 10, SIGNIFICANT = 36;  // residues, and a score
    auto is_outside = [&](int i) { return i < query.length() && (places[i] < 0 || sites[places[i]].phase == ADDED); };
    for (int start = 0, stop; start < query.length(); start = stop + 1) {
        struct Stretch {
            int score, start, stop;
        } current{0, start, start}, best{SIGNIFICANT, start, start};
        int total = 0;
        for (stop = start; is_outside(stop); ++stop) {
            if (places[stop] < 0) continue;
            const int mine = query.codes[stop], yours = sites[places[stop]].code;
            const int gap = stop > start && places[stop - 1] + 1 != places[stop] ? scores.gap : 0;
            const int pair = mine >= states || yours >= states ? 0 : mine == yours ? scores.match : scores.mismatch;
            total += gap + pair;
            current = current.score + gap > 0 ? Stretch{current.score + gap + pair, current.start, stop + 1}
                                              : Stretch{pair, stop, stop + 1};
            if (current.score > best.score) best = current;
        }
        if (stop - start < TELLING || total >= 0) continue;
        std::fill(places.begin() + start, places.begin() + best.start, -1);
        std::fill(places.begin() + best.stop, places.begin() + stop, -1);
    }
}

}  // namespace betaalign
