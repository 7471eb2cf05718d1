// The posteriors of a query's residues in a target's columns, and posterior decoding.
#pragma once

#include "hmm/pairs.hpp"
#include "placement/backbone.hpp"
#include "random.hpp"

namespace betaalign {

constexpr int FLANK = 8;  // residues that hold an alignment in place, beside a cut or an insertion

struct Posterior {
    std::vector<Match> matches;  // of residues and columns, sorted for a chain
    double log_odds = 0;
};

// A long pair is cut inside anchors, so that memory does not grow with its length.
inline Posterior posterior_of(PairHmm& hmm, const Row& query, const Target& target, const PairModel& model) {
    constexpr int PIECE = 4000;  // residues of a long pair that are aligned at once
    Posterior posterior;
    if (target.columns.empty()) return posterior;
    std::vector<Match>& matches = posterior.matches;
    int i0 = 0, j0 = 0;
    auto align_to = [&](int i1, int j1) {
        const size_t first = matches.size();
        const Row a = query.slice(i0, i1), b = target.row.slice(j0, j1);
        posterior.log_odds += hmm.run<MATCHES>(
            a, b, model, [&](const Diagonal& diagonal, auto lanes) { add_matches(diagonal, a, b, matches, lanes); });
        posterior.log_odds -= (a.length() + b.length()) * std::log(EXTENSION[HUGE_GAP]);
        for (auto match = matches.begin() + first; match != matches.end(); ++match)
            *match = {i0 + match->mine, target.columns[j0 + match->yours], match->weight};
        i0 = i1;
        j0 = j1;
    };
    if (query.length() > 2 * PIECE)
        for (auto [i, j, length] : find_anchors(query.codes, target.row.codes, model.states))
            for (int step = 2 * FLANK; step < length - 2 * FLANK; step += FLANK)
                if (i + step - i0 > PIECE) align_to(i + step, j + step);
    align_to(query.length(), target.row.length());
    sort_for_chain(matches);
    return posterior;
}

// The column of each residue, or -1, for maximum expected accuracy (Holmes and Durbin 1998).
// With a seed, each diagonal is weighed by an exponential race, which one wins about as often as it is right.
inline std::vector<int> decode(std::vector<Match> matches, int length, uint64_t seed = 0) {
    constexpr float OPENING = 0.1f;  // in expected residues, so that a piece is not split between two copies
    for (Match& match : matches)
        if (seed) match.weight /= -std::log(0.999 * Random{seed + match.yours - match.mine}.uniform() + 5e-4);
    std::vector<int> columns(length, -1);
    if (matches.empty()) return columns;
    auto [low, high] =
        std::minmax_element(matches.begin(), matches.end(), [](auto& x, auto& y) { return x.yours < y.yours; });
    const int first = low->yours, span = high->yours - first + 1;
    for (Match& match : matches) match.yours -= first;
    for (auto [residue, column, weight] : heaviest_chain(matches, span, OPENING)) columns[residue] = first + column;
    return columns;
}

}  // namespace betaalign
