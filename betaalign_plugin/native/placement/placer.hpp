// Place a sequence among the columns of a backbone, with free ends, for the maximum expected accuracy.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "hmm/pairs.hpp"
#include "placement/backbone.hpp"
#include "random.hpp"

namespace betaalign {

struct Placement {
    std::vector<int> columns;       // of each residue, or -1 if it is inserted
    std::vector<Match> posteriors;  // of residues and columns, sorted for a chain
    double log_odds = 0;            // of homology against chance
};

class Placer {
public:
    explicit Placer(const Backbone& backbone)
        : backbone(backbone), indexed(backbone.rows.size()), indexes(backbone.rows.size()) {}

    // A seed other than 0 draws a placement at random, in place of the best.
    Placement place(PairHmm& hmm, const Row& query, const Kin& kin, const PairModel& model, uint64_t seed) {
        auto [start, stop] = window(query, kin, model.states);
        const Target target = backbone.target(kin, start, stop);
        Placement placement = align(hmm, query, target, model);
        // Backwards, a sequence keeps its composition and its repeats, and loses its homology.
        if (kin.in_doubt) placement.log_odds -= align(hmm, query.reversed(), target, model).log_odds;
        decode(placement, query.length());
        fill_insertions(hmm, query, kin, model, placement);
        if (seed) decode(placement, query.length(), seed);
        return placement;
    }

private:
    static constexpr int FLANK = 8;            // residues beside an insertion that are aligned again with it
    static constexpr int PIECE = 4000;         // letters of a long pair that are aligned at once
    static constexpr int SEED_LENGTH = 20000;  // of the queries that seeds are made long enough for
    static constexpr double SMALL = 250'000;   // cells, which are filled without looking for seeds

    const Backbone& backbone;
    std::vector<std::once_flag> indexed;
    std::vector<WordIndex> indexes;

    // The columns around the k-mers that the query shares with its closest relative, in any copy of a repeat.
    std::pair<int, int> window(const Row& query, const Kin& kin, int states) {
        const int length = query.length(), width = backbone.width;
        if (double(length) * width < SMALL || 4 * length > width || kin.relatives.empty()) return {0, width};
        const int row = kin.relatives[0].row;
        const Sequence& relative = backbone.rows[row].codes;
        const int k = word_length(double(SEED_LENGTH) * relative.size(), states);
        std::call_once(indexed[row], [&] { indexes[row] = WordIndex(relative, states, k); });
        int start = width, stop = 0, before = length, after = length;
        for_each_word(query.codes, states, k, [&](uint64_t word, int place) {
            auto [first, last] = indexes[row].find(word);
            if (first == last) return;
            start = std::min(start, backbone.columns[row][first->second]);
            stop = std::max(stop, backbone.columns[row][(last - 1)->second + k - 1] + 1);
            before = std::min(before, place);
            after = length - place - k;
        });
        if (start >= stop) return {0, width};
        // An end without seeds may be an exon, and lie far off.
        auto slack = [&](int unseeded) {
            const double spread = double(width) / relative.size();
            return spread * (unseeded < k ? 4 * k : 2.0 * unseeded + Corridor::MOST_CELLS / 4 / length);
        };
        return {std::max(start - slack(before), 0.0), std::min<double>(stop + slack(after), width)};
    }

    // A long pair is cut inside anchors, so that memory does not grow with its length.
    static Placement align(PairHmm& hmm, const Row& query, const Target& target, const PairModel& model) {
        Placement placement;
        if (target.columns.empty()) return placement;
        int i0 = 0, j0 = 0;
        auto align_to = [&](int i1, int j1) {
            const size_t first = placement.posteriors.size();
            const Row a = query.slice(i0, i1), b = target.row.slice(j0, j1);
            placement.log_odds += hmm.run(a, b, model, [&](const Diagonal& diagonal, auto lanes) {
                add_matches(diagonal, a, b, placement.posteriors, lanes);
            });
            placement.log_odds -= (a.length() + b.length()) * std::log(EXTENSION[HUGE_GAP]);
            for (auto match = placement.posteriors.begin() + first; match != placement.posteriors.end(); ++match)
                *match = {i0 + match->mine, target.columns[j0 + match->yours], std::min(match->weight, 1.f)};
            i0 = i1;
            j0 = j1;
        };
        if (query.length() > 2 * PIECE)
            for (auto [i, j, length] : find_anchors(query.codes, target.row.codes, model.states))
                for (int step = 2 * FLANK; step < length - 2 * FLANK; step += FLANK)
                    if (i + step - i0 > PIECE) align_to(i + step, j + step);
        align_to(query.length(), target.row.length());
        sort_for_chain(placement.posteriors);
        return placement;
    }

    // With a seed, each diagonal is weighed by an exponential race, which one wins about as often as it is right.
    void decode(Placement& placement, int length, uint64_t seed = 0) const {
        std::vector<Match> matches = placement.posteriors;
        for (Match& match : matches)
            if (seed) match.weight /= -std::log(0.999 * Random{seed + match.yours - match.mine}.uniform() + 5e-4);
        placement.columns.assign(length, -1);
        if (matches.empty()) return;
        auto [low, high] =
            std::minmax_element(matches.begin(), matches.end(), [](auto& x, auto& y) { return x.yours < y.yours; });
        const int first = low->yours, span = high->yours - first + 1;
        for (Match& match : matches) match.yours -= first;
        for (auto [residue, column, weight] : heaviest_chain(matches, span))
            placement.columns[residue] = first + column;
    }

    // An insertion may belong in columns that the query's relatives lack. It goes there if that is likelier.
    void fill_insertions(PairHmm& hmm, const Row& query, const Kin& kin, const PairModel& model,
                         Placement& placement) const {
        const std::vector<int>& columns = placement.columns;
        const int length = query.length();
        std::vector<Match> filled;
        std::vector<bool> replaced(length);
        for (int residue = 0; residue < length; ++residue) {
            if (columns[residue] >= 0) continue;
            int start = std::max(residue - FLANK, 0), stop = residue;
            while (replaced[start]) ++start;
            for (int matched = 0; stop < length && matched < FLANK; ++stop)
                matched = columns[stop] < 0 ? 0 : matched + 1;
            const int inserted = std::exchange(residue, stop - 1);
            const int first = columns[start], last = columns[stop - 1];
            if (first < 0 || last < 0) continue;
            const float weights[] = {model.weight[0], model.weight[1], model.weight[2], model.weight[2]};
            const PairModel pinned{model.odds, model.codes, model.states, weights};
            const Row stretch = query.slice(start, stop);
            const Target usual = backbone.target(kin, first, last + 1);
            std::optional<double> bar;
            Placement best;
            size_t tried = usual.columns.size();
            // Each further stretch of columns costs a gap, so those right at the insertion are tried alone first.
            for (int reach : {1, FLANK / 2}) {
                int after = inserted;
                while (columns[after] < 0) ++after;
                const int left = columns[std::max(inserted - reach, start)];
                const int right = std::max(columns[std::min(after + reach - 1, stop - 1)], columns[after]);
                const Target wider = backbone.target(kin, first, last + 1, {left, right});
                if (wider.columns.size() == std::exchange(tried, wider.columns.size())) continue;
                if (!bar) bar = align(hmm, stretch, usual, pinned).log_odds;
                if (Placement found = align(hmm, stretch, wider, pinned); found.log_odds > *bar) {
                    bar = found.log_odds;
                    best = std::move(found);
                }
            }
            if (best.posteriors.empty()) continue;
            std::fill(replaced.begin() + start, replaced.begin() + stop, true);
            for (auto [i, column, probability] : best.posteriors) filled.push_back({start + i, column, probability});
        }
        if (filled.empty()) return;
        for (const Match& match : placement.posteriors)
            if (!replaced[match.mine]) filled.push_back(match);
        sort_for_chain(filled);
        placement.posteriors = std::move(filled);
        decode(placement, length);
    }
};

}  // namespace betaalign
