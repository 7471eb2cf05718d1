// Realign a query's insertions, with the columns that only other rows of the backbone have.
#pragma once

#include <optional>
#include <utility>

#include "placement/decoding.hpp"
#include "placement/query.hpp"

namespace betaalign {

// An insertion may belong in columns that the query's relatives lack. Its matches go there if that is likelier.
inline bool fill_insertions(PairHmm& hmm, const Backbone& backbone, const Query& query, const std::vector<int>& columns,
                            std::vector<Match>& matches) {
    const int length = query.row.length();
    const std::array<float, GAP_KINDS + 1> weights = pinned(query.model);
    const PairModel inner{query.model.odds, query.model.codes, query.model.states, weights.data()};
    std::vector<Match> filled;
    std::vector<bool> replaced(length);
    for (int residue = 0; residue < length; ++residue) {
        if (columns[residue] >= 0) continue;
        int start = std::max(residue - FLANK, 0), stop = residue, after = residue;  // the last insertion close by
        while (replaced[start]) ++start;
        for (; stop < std::min(length, after + FLANK); ++stop)
            if (columns[stop] < 0) after = stop + 1;
        const int inserted = std::exchange(residue, stop - 1);
        const int first = columns[start], last = columns[stop - 1];
        if (first < 0 || last < 0) continue;
        const Row stretch = query.row.slice(start, stop);
        const Target usual = backbone.target(query.kin, first, last + 1);
        std::optional<double> bar;
        Posterior best;
        size_t tried = usual.columns.size();
        // Each further stretch of columns costs a gap, so those right at the insertion are tried alone first.
        for (int reach : {1, FLANK / 2, FLANK}) {
            const int left = columns[std::max(inserted - reach, start)];
            const int right = std::max(columns[std::min(after + reach - 1, stop - 1)], columns[after]);
            const Target wider = backbone.target(query.kin, first, last + 1, {left, right});
            if (wider.columns.size() == std::exchange(tried, wider.columns.size())) continue;
            if (!bar) bar = posterior_of(hmm, stretch, usual, inner).log_odds;
            if (Posterior found = posterior_of(hmm, stretch, wider, inner); found.log_odds > *bar) {
                bar = found.log_odds;
                best = std::move(found);
            }
        }
        if (best.matches.empty()) continue;
        std::fill(replaced.begin() + start, replaced.begin() + stop, true);
        for (auto [i, column, probability] : best.matches) filled.push_back({start + i, column, probability});
    }
    if (filled.empty()) return false;
    for (const Match& match : matches)
        if (!replaced[match.mine]) filled.push_back(match);
    sort_for_chain(filled);
    matches = std::move(filled);
    return true;
}

}  // namespace betaalign
