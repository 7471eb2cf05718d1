// Progressive alignment from a library, as in T-Coffee. Each residue is matched to some witnesses, and two columns
// belong together as far as their residues match the same ones.
#pragma once

#include <cmath>
#include <numeric>
#include <utility>

#include "hmm/posteriors.hpp"
#include "intrinsics.hpp"
#include "parallel.hpp"

namespace betaalign {

struct Entry {
    int place;
    float mass;
};

using Testimony = std::vector<Entry>;  // the witnesses that a residue or a column matches

struct Library {
    struct Row {
        std::vector<Testimony> residues;
        float weight;
    };
    // A row from either side of a join. Their matches align what close relatives share and the witnesses lack.
    struct Link {
        int a, b;
        std::vector<Match> matches;
    };

    std::vector<Row> rows;
    std::vector<Link> links;  // in the order of joining
    int witnesses = 0;
    float negligible = 0;  // as a mass for each row of a group, and as a gain for each pair of rows
};

class LibraryAlignment {
public:
    std::vector<std::vector<int>> places;  // of each row's residues, among its group's columns

    LibraryAlignment(const Library& library, int threads) : places(library.rows.size()), library(library) {
        std::vector<Group> groups(library.rows.size());
        for (const std::vector<Join>& level : levels())
            parallel_for<Scratch>(level.size(), threads, [&](Scratch& scratch, int number) {
                const auto [a, b, link] = level[number];
                auto take = [&](int row) {
                    return groups[row].rows.empty() ? leaf(row) : std::exchange(groups[row], {});
                };
                groups[std::min(a, b)] = join(take(a), take(b), *link, scratch);
            });
        columns = groups.size() > 1 ? std::move(groups[0].columns) : leaf(0).columns;
    }

    // Each column's sum of squared log doubts.
    std::vector<float> doubts() const {
        std::vector<float> sums;
        for (auto& column : columns) sums.push_back(column.doubt);
        return sums;
    }

    // For each residue of each row, the overlap of its testimony with that of the rest of its column (as in TCS).
    std::vector<std::vector<float>> agreement(int threads) const {
        std::vector<std::vector<std::pair<int, int>>> holders(columns.size());
        std::vector<std::vector<float>> overlaps;
        for (size_t row = 0; row < places.size(); ++row) {
            overlaps.emplace_back(places[row].size());
            for (size_t i = 0; i < places[row].size(); ++i) holders[places[row][i]].push_back({row, i});
        }
        parallel_for<std::vector<float>>(columns.size(), threads, [&](std::vector<float>& pooled, int place) {
            pooled.resize(library.witnesses);
            float held = 0;
            for (auto [row, i] : holders[place]) held += library.rows[row].weight;
            for (auto [witness, mass] : columns[place].entries) pooled[witness] = mass;
            for (auto [row, i] : holders[place]) {
                const auto& [residues, weight] = library.rows[row];
                const float per_other = 1 / std::max(held - weight, 1e-9f);
                float both = 0, mine = 0;
                for (auto [witness, mass] : residues[i]) {
                    both += mass * std::max(pooled[witness] - weight * mass, 0.f) * per_other;
                    mine += mass;
                }
                const float yours = std::max(columns[place].mass - weight * mine, 0.f) * per_other;
                const bool is_alone = holders[place].size() == 1;
                overlaps[row][i] = is_alone ? 1 / (1 + mine) : std::min(2 * both / (mine + yours + 1e-3f), 1.f);
            }
            for (auto& entry : columns[place].entries) pooled[entry.place] = 0;
        });
        return overlaps;
    }

private:
    static constexpr float LINK_WEIGHT = 0.5f;  // in witnesses; a heavier link would decide between remote clades

    struct Column {
        Testimony entries;
        float mass = 0, doubt = 0;
    };
    struct Group {
        std::vector<Column> columns;
        std::vector<int> rows;
        float weight;
    };
    struct Join {
        int a, b;  // the first row of either group
        const Library::Link* link;
    };
    struct Scratch {
        std::vector<float> pooled;  // by witness; zero between uses
        std::vector<Entry> by_witness;
        std::vector<int> starts;  // of each witness in that
    };

    const Library& library;
    std::vector<Column> columns;

    // The joins of a level wait only for those of the levels before it.
    std::vector<std::vector<Join>> levels() const {
        std::vector<std::vector<Join>> levels;
        std::vector<int> parents(places.size()), heights(places.size());
        std::iota(parents.begin(), parents.end(), 0);
        auto first_of = [&](int row) {
            while (parents[row] != row) row = parents[row] = parents[parents[row]];
            return row;
        };
        for (auto& link : library.links) {
            const int a = first_of(link.a), b = first_of(link.b), height = std::max(heights[a], heights[b]);
            if (height == int(levels.size())) levels.emplace_back();
            levels[height].push_back({a, b, &link});
            heights[parents[std::max(a, b)] = std::min(a, b)] = height + 1;
        }
        return levels;
    }

    Group leaf(int row) {
        const auto& [residues, weight] = library.rows[row];
        Group group{std::vector<Column>(residues.size()), {row}, weight};
        for (size_t i = 0; i < residues.size(); ++i) {
            Column& column = group.columns[i];
            column.entries = residues[i];
            for (Entry& entry : column.entries) column.mass += entry.mass *= weight;
            places[row].push_back(i);
        }
        return group;
    }

    // The columns of a group that each witness matches.
    void index(const Group& group, Scratch& scratch) const {
        auto& by_witness = scratch.by_witness;
        auto& starts = scratch.starts;
        starts.assign(library.witnesses + 2, 0);
        for (auto& column : group.columns)
            for (auto& entry : column.entries) ++starts[entry.place + 2];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        by_witness.resize(starts.back());
        for (int place = 0; place < int(group.columns.size()); ++place)
            for (auto [witness, mass] : group.columns[place].entries) by_witness[starts[witness + 1]++] = {place, mass};
    }

    // For each column of mine, by falling columns of yours.
    std::vector<Match> gains(const Group& mine, const Group& yours, const Library::Link& link, Scratch& scratch) const {
        index(yours, scratch);
        const auto& by_witness = scratch.by_witness;
        const auto& starts = scratch.starts;
        std::vector<Match> linked, found;
        for (auto [i, j, probability] : link.matches)
            linked.push_back({places[link.a][i], places[link.b][j], probability});
        const Posteriors direct(linked, mine.columns.size(), false);
        const float both = mine.weight * yours.weight;
        const int width = yours.columns.size();
        std::vector<float> sums(width + MAX_LANES);
        vectorised([&](auto lanes) {
            for (int column = 0; column < int(mine.columns.size()); ++column) {
                int first = width, last = -1;
                auto add = [&](int place, float gain) {
                    sums[place] += gain;
                    first = lesser(first, place);
                    last = greater(last, place);
                };
                for (auto [witness, mass] : mine.columns[column].entries)
                    for (int entry = starts[witness]; entry < starts[witness + 1]; ++entry)
                        add(by_witness[entry].place, mass * by_witness[entry].mass);
                for (auto [place, probability] : direct[column]) add(place, LINK_WEIGHT * both * probability);
                const size_t known = found.size();
                for_each_above(&sums[first], last + 1 - first, library.negligible * both, lanes, [&](int k) {
                    found.push_back({column, first + k, sums[first + k]});
                });
                std::reverse(found.begin() + known, found.end());
                if (first <= last) std::fill(&sums[first], &sums[last + 1], 0.f);
            }
        });
        return found;
    }

    Group join(Group mine, Group yours, const Library::Link& link, Scratch& scratch) {
        const std::vector<Match> found = gains(mine, yours, link, scratch);
        scratch.pooled.resize(library.witnesses);
        struct Side {
            Group& group;
            float other_weight;
            std::vector<float> totals;  // of each column's gains
            std::vector<int> moves;     // where each column went
        } sides[] = {{mine, yours.weight, {}, {}}, {yours, mine.weight, {}, {}}};
        for (Side& side : sides) side.totals.resize(side.group.columns.size());
        for (auto& match : found) {
            sides[0].totals[match.mine] += match.weight;
            sides[1].totals[match.yours] += match.weight;
        }

        Group joined{{}, mine.rows, mine.weight + yours.weight};
        joined.rows.insert(joined.rows.end(), yours.rows.begin(), yours.rows.end());
        auto keep = [&](Column column, float certainty) {
            column.doubt += std::pow(std::log(std::clamp(certainty, 0.01f, 1.f)), 2);
            joined.columns.push_back(std::move(column));
        };
        auto catch_up = [&](Side& side, size_t until) {
            for (size_t place = side.moves.size(); place < until; ++place) {
                Column& column = side.group.columns[place];
                const float most = (column.mass + LINK_WEIGHT * side.group.weight) * side.other_weight;
                side.moves.push_back(joined.columns.size());
                keep(std::move(column), 1 - side.totals[place] / most);
            }
        };
        for (auto [x, y, gain] : heaviest_chain(found, yours.columns.size())) {
            catch_up(sides[0], x);
            catch_up(sides[1], y);
            for (Side& side : sides) side.moves.push_back(joined.columns.size());
            keep(united(mine.columns[x], yours.columns[y], library.negligible * joined.weight, scratch.pooled),
                 gain / std::max(sides[0].totals[x], sides[1].totals[y]));
        }
        for (Side& side : sides) {
            catch_up(side, side.group.columns.size());
            for (int row : side.group.rows)
                for (int& place : places[row]) place = side.moves[place];
        }
        return joined;
    }

    static Column united(const Column& a, const Column& b, float least, std::vector<float>& pooled) {
        Column column{Testimony(a.entries.size() + b.entries.size()), 0, a.doubt + b.doubt};
        for (auto* part : {&a, &b})
            for (auto [witness, mass] : part->entries) pooled[witness] += mass;
        size_t kept = 0;
        for (auto* part : {&a, &b})
            for (auto& entry : part->entries) {  // without a branch, which could not be predicted
                const float mass = std::exchange(pooled[entry.place], 0.f);
                column.entries[kept] = {entry.place, mass};
                column.mass += mass > least ? mass : 0;
                kept += mass > least;
            }
        column.entries.resize(kept);
        return column;
    }
};

}  // namespace betaalign
