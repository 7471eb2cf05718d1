// Place a sequence among the columns of a backbone, with free ends, for the maximum expected accuracy.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "hmm/pairs.hpp"
#include "placement/backbone.hpp"
#include "placement/gaps.hpp"
#include "placement/stretches.hpp"
#include "random.hpp"

namespace betaalign {

struct Placement {
    std::vector<int> columns;      // of each residue, or -1 if it is inserted
    std::vector<float> posterior;  // of that
    std::vector<float> inherited;  // how sure the relatives are of their own letters in those columns
    std::vector<Match> rivals;     // the posteriors of residues in other columns
    double log_odds = 0;           // of homology against chance
};

struct Query {
    Row row;
    Kin kin;
    PairModel model;
    uint64_t seed;  // other than 0, it draws a placement at random, in place of the best
};

class Placer {
public:
    // Given each column's phase, gaps are settled.
    Placer(const Backbone& backbone, std::vector<int> phases)
        : backbone(backbone),
          phases(std::move(phases)),
          indexed(backbone.members.size()),
          indexes(backbone.members.size()) {
        for (auto& [row, columns, certainty] : backbone.members) {
            std::vector<int>& own = bounds.emplace_back(row.breaks);
            for (int i = 1; i < row.length() && !this->phases.empty(); ++i)
                if (is_added(columns[i - 1]) != is_added(columns[i])) own.push_back(i);
            std::sort(own.begin(), own.end());
        }
    }

    // The query follows its closest relative where that is beyond doubt, and the pair HMM aligns what lies between.
    Placement place(PairHmm& hmm, const Query& query) {
        const auto& [row, kin, model, seed] = query;
        auto [start, stop] = window(row, kin, model.states);
        Placement placement;
        const std::vector<Anchor> stretches = sure_stretches(query, start, stop);
        const std::array<float, GAP_KINDS + 1> weights = pinned(model);
        const PairModel inner{model.odds, model.codes, model.states, weights.data()};
        auto align_to = [&](int residue, int column) {
            const int done = placement.columns.size();
            if (done == residue) return;
            const bool is_inner = done > 0 && residue < query.row.length();
            Query part{backbone.with_profile(query.row.slice(done, residue)), query.kin, is_inner ? inner : query.model,
                       query.seed};
            part.kin.in_doubt &= stretches.empty();
            place_between(hmm, part, start, column, placement);
        };
        for (Anchor stretch : stretches) {
            const Member& relative = backbone.members[kin.relatives[0].row];
            align_to(stretch.a, relative.columns[stretch.b]);
            follow(query, relative, stretch, placement);
            start = placement.columns.back() + 1;
        }
        align_to(row.length(), std::max(start, stop));
        return placement;
    }

private:
    static constexpr int FLANK = 8;            // residues beside an insertion that are aligned again with it
    static constexpr int PIECE = 4000;         // letters of a long pair that are aligned at once
    static constexpr int SEED_LENGTH = 20000;  // of the queries that seeds are made long enough for
    static constexpr double SMALL = 250'000;   // cells, which are filled without looking for seeds

    static constexpr float CLOSE_ODDS = 15;  // of a match against a mismatch

    static constexpr float OPENING = 0.1f;  // in expected residues, so that a piece is not split between two copies
    static constexpr double PLAIN_LOG_ODDS = 14, PLAIN_PER_RESIDUE = 0.25;  // more than composition can explain

    struct Posterior {
        std::vector<Match> matches;  // of residues and columns, sorted for a chain
        double log_odds = 0;
    };

    const Backbone& backbone;
    const std::vector<int> phases;
    std::vector<std::once_flag> indexed;
    std::vector<WordIndex> indexes;
    std::vector<std::vector<int>> bounds;  // of each member: its breaks, and where it leaves the reference's columns

    bool is_added(int column) const { return !phases.empty() && phases[column] == ADDED; }

    // Farther apart, counting identical letters is no guide.
    static bool is_close(const PairModel& model) { return model.odds[0] > CLOSE_ODDS * model.odds[1]; }

    // Gap weights for a part of a sequence, whose ends are none.
    static std::array<float, GAP_KINDS + 1> pinned(const PairModel& model) {
        return {model.weight[SHORT_GAP], model.weight[LONG_GAP], model.weight[HUGE_GAP], model.weight[HUGE_GAP]};
    }

    std::vector<Anchor> sure_stretches(const Query& query, int start, int stop) const {
        if (query.kin.relatives.empty() || !query.row.context.empty()) return {};
        const Member& relative = backbone.members[query.kin.relatives[0].row];
        auto cursor = [&](int column) {
            return std::lower_bound(relative.columns.begin(), relative.columns.end(), column) -
                   relative.columns.begin();
        };
        const Stretches search(query.row, relative.row, bounds[query.kin.relatives[0].row], query.model.states);
        std::vector<Anchor> found = search.find(cursor(start), cursor(stop));
        // The relative's insertion may be a copy of what the query should fill in the reference.
        auto is_inserted = [&](Anchor stretch) { return is_added(relative.columns[stretch.b]); };
        found.erase(std::remove_if(found.begin(), found.end(), is_inserted), found.end());
        return found;
    }

    static void follow(const Query& query, const Member& relative, Anchor stretch, Placement& placement) {
        const auto [i, j, length] = stretch;
        auto copy = [&, j = j, length = length](const auto& from, auto& to) {
            to.insert(to.end(), from.begin() + j, from.begin() + j + length);
        };
        copy(relative.columns, placement.columns);
        copy(relative.certainty, placement.inherited);
        placement.posterior.resize(i + length, 1);
        const float* odds = query.model.odds;
        float sum = 0;
        for (int step = 0; step < length; ++step)
            sum += rough_log(odds[query.row.codes[i + step] * query.model.codes + relative.row.codes[j + step]]);
        placement.log_odds += sum - 2 * length * std::log(EXTENSION[HUGE_GAP]);
    }

    // Appends the residues of a part of a query, aligned among the columns from start to stop.
    void place_between(PairHmm& hmm, const Query& part, int start, int stop, Placement& placement) const {
        const auto& [row, kin, model, seed] = part;
        const Target target = backbone.target(kin, start, stop);
        Posterior posterior = align(hmm, row, target, model);
        // Backwards, a sequence keeps its composition and its repeats, and loses its homology.
        if (kin.in_doubt && posterior.log_odds < PLAIN_LOG_ODDS + PLAIN_PER_RESIDUE * row.length())
            posterior.log_odds -= align(hmm, row.reversed(), target, model).log_odds;
        std::vector<int> columns = decode(posterior.matches, row.length());
        if (fill_insertions(hmm, part, columns, posterior.matches) || seed)
            columns = decode(posterior.matches, row.length(), seed);
        if (!phases.empty() && !seed && row.context.empty() && is_close(model))
            columns = with_settled_gaps(part, target, columns);

        const int done = placement.columns.size();
        const std::vector<float> inherited = backbone.certainty(kin, start, stop);
        for (int column : columns) {
            placement.columns.push_back(column);
            placement.posterior.push_back(column < 0);
            placement.inherited.push_back(column < 0 ? 1 : inherited[column - start]);
        }
        for (auto [residue, column, probability] : posterior.matches) {
            float& chosen = placement.posterior[done + residue];
            if (column == columns[residue]) {
                chosen = probability;
                continue;
            }
            placement.rivals.push_back({done + residue, column, probability});
            if (columns[residue] < 0) chosen = std::max(chosen - probability, 0.f);
        }
        placement.log_odds += posterior.log_odds;
    }

    std::vector<int> with_settled_gaps(const Query& query, const Target& target, std::vector<int> columns) const {
        std::vector<std::pair<int, int>> usable;  // columns with their codes; the target's comes first
        for (int at = 0; at < target.row.length(); ++at) usable.push_back({target.columns[at], target.row.codes[at]});
        for (int i = 0; i < query.row.length(); ++i)
            if (columns[i] >= 0) usable.push_back({columns[i], query.row.codes[i]});
        auto before = [](auto& x, auto& y) { return x.first < y.first; };
        std::inplace_merge(usable.begin(), usable.begin() + target.row.length(), usable.end(), before);
        auto same = [](auto& x, auto& y) { return x.first == y.first; };
        usable.erase(std::unique(usable.begin(), usable.end(), same), usable.end());
        std::vector<Site> sites;
        for (auto [column, code] : usable) sites.push_back({code, backbone.depth(query.kin, column), phases[column]});
        int site = 0;
        for (int& column : columns) {
            while (column >= 0 && usable[site].first < column) ++site;
            if (column >= 0) column = site;
        }
        columns = GapSettler(query.row, sites, query.model.states).settle(columns);
        for (int& column : columns)
            if (column >= 0) column = usable[column].first;
        return columns;
    }

    // The columns around the k-mers that the query shares with its closest relative, in any copy of a repeat.
    std::pair<int, int> window(const Row& query, const Kin& kin, int states) {
        const int length = query.length(), width = backbone.width;
        if (double(length) * width < SMALL || 4 * length > width || kin.relatives.empty()) return {0, width};
        const int row = kin.relatives[0].row;
        const Sequence& relative = backbone.members[row].row.codes;
        const std::vector<int>& columns = backbone.members[row].columns;
        const int k = word_length(double(SEED_LENGTH) * relative.size(), states);
        std::call_once(indexed[row], [&] { indexes[row] = WordIndex(relative, states, k); });
        int start = width, stop = 0, before = length, after = length;
        for_each_word(query.codes, states, k, [&](uint64_t word, int place) {
            auto [first, last] = indexes[row].find(word);
            if (first == last) return;
            start = std::min(start, columns[first->second]);
            stop = std::max(stop, columns[(last - 1)->second + k - 1] + 1);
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
    static Posterior align(PairHmm& hmm, const Row& query, const Target& target, const PairModel& model) {
        Posterior posterior;
        if (target.columns.empty()) return posterior;
        std::vector<Match>& matches = posterior.matches;
        int i0 = 0, j0 = 0;
        auto align_to = [&](int i1, int j1) {
            const size_t first = matches.size();
            const Row a = query.slice(i0, i1), b = target.row.slice(j0, j1);
            posterior.log_odds += hmm.run<MATCHES>(a, b, model, [&](const Diagonal& diagonal, auto lanes) {
                add_matches(diagonal, a, b, matches, lanes);
            });
            posterior.log_odds -= (a.length() + b.length()) * std::log(EXTENSION[HUGE_GAP]);
            for (auto match = matches.begin() + first; match != matches.end(); ++match)
                *match = {i0 + match->mine, target.columns[j0 + match->yours], std::min(match->weight, 1.f)};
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

    // With a seed, each diagonal is weighed by an exponential race, which one wins about as often as it is right.
    static std::vector<int> decode(std::vector<Match> matches, int length, uint64_t seed = 0) {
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

    // An insertion may belong in columns that the query's relatives lack. Its matches go there if that is likelier.
    bool fill_insertions(PairHmm& hmm, const Query& query, const std::vector<int>& columns,
                         std::vector<Match>& matches) const {
        const int length = query.row.length();
        const std::array<float, GAP_KINDS + 1> weights = pinned(query.model);
        const PairModel inner{query.model.odds, query.model.codes, query.model.states, weights.data()};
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
            const Row stretch = query.row.slice(start, stop);
            const Target usual = backbone.target(query.kin, first, last + 1);
            std::optional<double> bar;
            Posterior best;
            size_t tried = usual.columns.size();
            // Each further stretch of columns costs a gap, so those right at the insertion are tried alone first.
            for (int reach : {1, FLANK / 2}) {
                int after = inserted;
                while (columns[after] < 0) ++after;
                const int left = columns[std::max(inserted - reach, start)];
                const int right = std::max(columns[std::min(after + reach - 1, stop - 1)], columns[after]);
                const Target wider = backbone.target(query.kin, first, last + 1, {left, right});
                if (wider.columns.size() == std::exchange(tried, wider.columns.size())) continue;
                if (!bar) bar = align(hmm, stretch, usual, inner).log_odds;
                if (Posterior found = align(hmm, stretch, wider, inner); found.log_odds > *bar) {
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
};

}  // namespace betaalign
