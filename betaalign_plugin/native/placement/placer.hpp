// Place a sequence among the columns of a backbone, with free ends. The stages are windows.hpp, stretches.hpp,
// decoding.hpp, insertions.hpp, gaps.hpp and strays.hpp, in that order.
#pragma once

#include <utility>

#include "placement/insertions.hpp"
#include "placement/strays.hpp"
#include "placement/stretches.hpp"
#include "placement/windows.hpp"

namespace betaalign {

class Placer {
public:
    // Given each column's phase, gaps are settled.
    Placer(const Backbone& backbone, std::vector<int> phases)
        : backbone(backbone), phases(std::move(phases)), windows(backbone) {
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
        auto [start, stop] = windows.of(row, kin, model.states);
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
    static constexpr float CLOSE_ODDS = 15;  // of a match against a mismatch

    const Backbone& backbone;
    const std::vector<int> phases;
    Windows windows;
    std::vector<std::vector<int>> bounds;  // of each member: its breaks, and where it leaves the reference's columns

    bool is_added(int column) const { return !phases.empty() && phases[column] == ADDED; }

    // Farther apart, counting identical residues is no guide.
    static bool is_close(const PairModel& model) { return model.odds[0] > CLOSE_ODDS * model.odds[1]; }

    std::vector<Anchor> sure_stretches(const Query& query, int start, int stop) const {
        if (query.kin.relatives.empty() || !query.row.embedding.empty()) return {};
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
        Posterior posterior = posterior_of(hmm, row, target, model);
        // Backwards, a sequence keeps its composition and its repeats, and loses its homology.
        if (kin.in_doubt) posterior.log_odds -= posterior_of(hmm, row.reversed(), target, model).log_odds;
        std::vector<int> columns = decode(posterior.matches, row.length());
        if (fill_insertions(hmm, backbone, part, columns, posterior.matches) || seed)
            columns = decode(posterior.matches, row.length(), seed);
        if (!phases.empty() && !seed && row.embedding.empty()) columns = settled(part, target, columns);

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

    // The target's columns and the others that a query has taken, each with the code that the other rows have there.
    std::vector<std::pair<int, int>> usable_columns(const Kin& kin, const Target& target,
                                                    const std::vector<int>& taken) const {
        std::vector<std::pair<int, int>> usable;
        for (int at = 0; at < target.row.length(); ++at) usable.push_back({target.columns[at], target.row.codes[at]});
        std::vector<int> others;
        for (int column : taken)
            if (column >= 0 && !std::binary_search(target.columns.begin(), target.columns.end(), column))
                others.push_back(column);
        if (others.empty()) return usable;
        const int start = others.front(), stop = others.back() + 1;
        const Target whole = backbone.target(kin, start, stop, {start, stop});
        for (int at = 0; at < whole.row.length(); ++at)
            if (std::binary_search(others.begin(), others.end(), whole.columns[at]))
                usable.push_back({whole.columns[at], whole.row.codes[at]});
        std::inplace_merge(usable.begin(), usable.begin() + target.row.length(), usable.end());
        return usable;
    }

    std::vector<int> settled(const Query& query, const Target& target, std::vector<int> columns) const {
        const std::vector<std::pair<int, int>> usable = usable_columns(query.kin, target, columns);
        std::vector<Site> sites;
        for (auto [column, code] : usable) sites.push_back({code, backbone.depth(query.kin, column), phases[column]});
        int site = 0;
        for (int& column : columns) {
            while (column >= 0 && usable[site].first < column) ++site;
            if (column >= 0) column = site;
        }
        const int states = query.model.states;
        const bool close = is_close(query.model);
        if (close) columns = GapSettler(query.row, sites, states).settle(columns);
        release_strays(query.row, sites, states, states > 4 ? OF_PROTEINS : close ? OF_CLOSE_BASES : OF_BASES, columns);
        for (int& column : columns)
            if (column >= 0) column = usable[column].first;
        return columns;
    }
};

}  // namespace betaalign
