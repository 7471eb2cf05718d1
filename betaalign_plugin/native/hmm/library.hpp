// Progressive alignment from a library, as in T-Coffee. Each letter is matched to some witnesses, and two columns
// belong together as far as their letters match the same ones.
#pragma once

#include <cmath>
#include <numeric>
#include <utility>

#include "hmm/posteriors.hpp"
#include "intrinsics.hpp"

namespace betaalign {

struct Entry {
    int place;
    float mass;
};

using Testimony = std::vector<Entry>;  // the witnesses that a letter or a column matches

struct Library {
    struct Row {
        std::vector<Testimony> letters;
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
    std::vector<std::vector<int>> places;  // of each row's letters, among its group's columns

    explicit LibraryAlignment(const Library& library) : library(library), pooled(library.witnesses) {
        std::vector<Group> groups;
        for (auto& [letters, weight] : library.rows) {
            groups.push_back({std::vector<Column>(letters.size()), {int(groups.size())}, weight});
            for (size_t i = 0; i < letters.size(); ++i) {
                Column& column = groups.back().columns[i];
                column.entries.reserve(letters[i].size());
                for (auto [witness, mass] : letters[i]) column.add(witness, weight * mass);
            }
            places.emplace_back(letters.size());
            std::iota(places.back().begin(), places.back().end(), 0);
        }
        std::vector<int> group_of(groups.size());
        std::iota(group_of.begin(), group_of.end(), 0);
        for (auto& link : library.links) {
            int a = group_of[link.a], b = group_of[link.b];
            Group joined = join(std::exchange(groups[a], {}), std::exchange(groups[b], {}), link);
            for (int row : joined.rows) group_of[row] = a;
            groups[a] = std::move(joined);
        }
        columns = std::move(groups[group_of[0]].columns);
    }

    // Each column's sum of squared log doubts.
    std::vector<float> doubts() const {
        std::vector<float> sums;
        for (auto& column : columns) sums.push_back(column.doubt);
        return sums;
    }

    // For each letter of each row, the overlap of its testimony with that of the rest of its column (as in TCS).
    std::vector<std::vector<float>> agreement() {
        std::vector<std::vector<std::pair<int, int>>> holders(columns.size());
        std::vector<std::vector<float>> overlaps;
        for (size_t row = 0; row < places.size(); ++row) {
            overlaps.emplace_back(places[row].size());
            for (size_t i = 0; i < places[row].size(); ++i) holders[places[row][i]].push_back({row, i});
        }
        for (size_t place = 0; place < columns.size(); ++place) {
            float held = 0;
            for (auto [row, i] : holders[place]) held += library.rows[row].weight;
            for (auto [witness, mass] : columns[place].entries) pooled[witness] = mass;
            for (auto [row, i] : holders[place]) {
                const auto& [letters, weight] = library.rows[row];
                const float per_other = 1 / std::max(held - weight, 1e-9f);
                float both = 0, mine = 0;
                for (auto [witness, mass] : letters[i]) {
                    both += mass * std::max(pooled[witness] - weight * mass, 0.f) * per_other;
                    mine += mass;
                }
                const float yours = std::max(columns[place].mass - weight * mine, 0.f) * per_other;
                const bool is_alone = holders[place].size() == 1;
                overlaps[row][i] = is_alone ? 1 / (1 + mine) : std::min(2 * both / (mine + yours + 1e-3f), 1.f);
            }
            for (auto& entry : columns[place].entries) pooled[entry.place] = 0;
        }
        return overlaps;
    }

private:
    static constexpr float LINK_WEIGHT = 0.5f;  // in witnesses; a heavier link would decide between remote clades

    struct Column {
        Testimony entries;
        float mass = 0, doubt = 0;

        void add(int witness, float more) {
            entries.push_back({witness, more});
            mass += more;
        }
    };
    struct Group {
        std::vector<Column> columns;
        std::vector<int> rows;
        float weight;
    };

    const Library& library;
    std::vector<Column> columns;
    std::vector<float> pooled;  // by witness; zero between uses
    std::vector<Entry> by_witness;
    std::vector<int> starts;  // of each witness in that

    // The columns of a group that each witness matches.
    void index(const Group& group) {
        starts.assign(library.witnesses + 2, 0);
        for (auto& column : group.columns)
            for (auto& entry : column.entries) ++starts[entry.place + 2];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        by_witness.resize(starts.back());
        for (int place = 0; place < int(group.columns.size()); ++place)
            for (auto [witness, mass] : group.columns[place].entries) by_witness[starts[witness + 1]++] = {place, mass};
    }

    // For each column of mine, by falling columns of yours.
    std::vector<Match> gains(const Group& mine, const Group& yours, const Library::Link& link) {
        index(yours);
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

    Group join(Group mine, Group yours, const Library::Link& link) {
        const std::vector<Match> found = gains(mine, yours, link);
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
            keep(united(mine.columns[x], yours.columns[y], library.negligible * joined.weight),
                 gain / std::max(sides[0].totals[x], sides[1].totals[y]));
        }
        for (Side& side : sides) {
            catch_up(side, side.group.columns.size());
            for (int row : side.group.rows)
                for (int& place : places[row]) place = side.moves[place];
        }
        return joined;
    }

    Column united(const Column& a, const Column& b, float least) {
        Column column{{}, 0, a.doubt + b.doubt};
        column.entries.reserve(a.entries.size() + b.entries.size());
        for (auto* part : {&a, &b})
            for (auto [witness, mass] : part->entries) pooled[witness] += mass;
        for (auto* part : {&a, &b})
            for (auto& entry : part->entries)
                if (float mass = std::exchange(pooled[entry.place], 0.f); mass > least) column.add(entry.place, mass);
        return column;
    }
};

}  // namespace betaalign
