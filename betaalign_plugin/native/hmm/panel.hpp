// Consistency for many rows. Every row is aligned with a few, the panel, and two columns belong together as far as
// their letters match the same letters of the panel. That takes time in proportion to the rows, not to their cube.
#pragma once

#include <map>
#include <utility>

#include "hmm/pairs.hpp"

namespace betaalign {

class Panel {
public:
    std::vector<std::vector<int>> places;  // of each row's letters, among its group's columns

    // The family's pairs are a row and a member of the panel; then, for each join, a row from either side of it.
    Panel(const PairHmms& family, const std::vector<float>& weights, int threads)
        : places(family.rows()), family(family), matches(family.pairs.size()), starts(family.rows(), -1) {
        align_pairs(threads);
        for (int row = 0; row < family.rows(); ++row) {
            groups.push_back({std::vector<Column>(family.length(row)), {row}, weights[row]});
            places[row].resize(family.length(row));
            std::iota(places[row].begin(), places[row].end(), 0);
        }
        for (size_t index = 0; index < first_link(); ++index) {
            const int a = family.pairs[index].a, b = family.pairs[index].b;
            if (starts[b] < 0) {
                starts[b] = std::exchange(letters, letters + family.length(b));
                for (int i = 0; i < family.length(b); ++i) groups[b].columns[i].add(starts[b] + i, weights[b]);
            }
            for (auto [i, j, probability] : std::exchange(matches[index], {}))
                groups[a].columns[i].add(starts[b] + j, weights[a] * probability);
        }
    }

    // Joins the groups in the order of the pairs that link them. Returns each column's sum of squared log doubts.
    std::vector<float> align() {
        std::vector<int> group_of(family.rows());
        std::iota(group_of.begin(), group_of.end(), 0);
        for (size_t link = first_link(); link < matches.size(); ++link) {
            const int a = group_of[family.pairs[link].a], b = group_of[family.pairs[link].b];
            for (int row : groups[b].rows) group_of[row] = a;
            groups[a] = join(groups[a], std::exchange(groups[b], {}), link);
        }
        std::vector<float> doubts;
        for (auto& column : groups[group_of[0]].columns) doubts.push_back(column.doubt);
        return doubts;
    }

private:
    // The link aligns what close relatives share and the panel lacks. It counts as this many members.
    static constexpr float LINK_WEIGHT = 2;

    struct Entry {
        int place;
        float mass;
    };
    struct Column {
        std::vector<Entry> entries;  // the panel's letters that its own letters match
        float mass = 0, doubt = 0;

        void add(int letter, float more) { entries.push_back({letter, more}), mass += more; }
    };
    struct Group {
        std::vector<Column> columns;
        std::vector<int> rows;
        float weight;
    };

    const PairHmms& family;
    std::vector<std::vector<Match>> matches;  // of each pair
    std::vector<int> starts;                  // of each member among the panel's letters
    int letters = 0;
    std::vector<Group> groups;

    size_t first_link() const { return matches.size() - (family.rows() - 1); }

    // A pair that is listed again, in either order, is aligned once.
    void align_pairs(int threads) {
        std::map<std::pair<int, int>, int> firsts;
        std::vector<int> first_of;
        for (auto& pair : family.pairs)
            first_of.push_back(firsts.emplace(std::minmax(pair.a, pair.b), first_of.size()).first->second);
        parallel_for<PairHmm>(matches.size(), family.useful_threads(threads), [&](PairHmm& hmm, int index) {
            if (first_of[index] != index) return;
            auto& pair = family.pairs[index];
            const Row &a = family.sequences[pair.a], &b = family.sequences[pair.b];
            hmm.run(a, b, family.model(pair),
                    [&](const Diagonal& diagonal, auto lanes) { add_matches(diagonal, a, b, matches[index], lanes); });
        });
        for (int index = 0; index < int(matches.size()); ++index) {
            if (first_of[index] == index) continue;
            matches[index] = matches[first_of[index]];
            if (family.pairs[index].a != family.pairs[first_of[index]].a)
                for (Match& match : matches[index]) std::swap(match.mine, match.yours);
        }
    }

    // For each column of mine, by falling columns of yours.
    std::vector<Match> gains(const Group& mine, const Group& yours, int link) const {
        std::vector<std::vector<Entry>> by_letter(letters), linked(mine.columns.size());
        for (int place = 0; place < int(yours.columns.size()); ++place)
            for (auto [letter, mass] : yours.columns[place].entries) by_letter[letter].push_back({place, mass});
        for (auto [i, j, probability] : matches[link])
            linked[places[family.pairs[link].a][i]].push_back({places[family.pairs[link].b][j], probability});
        std::vector<Match> found;
        std::vector<float> sums(yours.columns.size());
        for (int column = 0; column < int(mine.columns.size()); ++column) {
            int first = sums.size(), last = -1;
            auto add = [&](const std::vector<Entry>& entries, float factor) {
                for (auto [place, mass] : entries)
                    sums[place] += factor * mass, first = lesser(first, place), last = greater(last, place);
            };
            for (auto [letter, mass] : mine.columns[column].entries) add(by_letter[letter], mass);
            add(linked[column], LINK_WEIGHT * mine.weight * yours.weight);
            for (int place = last; place >= first; --place)
                if (float gain = std::exchange(sums[place], 0.f); gain > 0) found.push_back({column, place, gain});
        }
        return found;
    }

    Group join(Group& mine, Group yours, int link) {
        const std::vector<Match> found = gains(mine, yours, link);
        struct Side {
            Group& group;
            float other_weight;
            std::vector<float> totals;  // of each column's gains
            std::vector<int> moves;     // where each column went
        } sides[] = {{mine, yours.weight, {}, {}}, {yours, mine.weight, {}, {}}};
        for (Side& side : sides) side.totals.resize(side.group.columns.size());
        for (auto& match : found)
            sides[0].totals[match.mine] += match.weight, sides[1].totals[match.yours] += match.weight;

        Group joined{{}, mine.rows, mine.weight + yours.weight};
        joined.rows.insert(joined.rows.end(), yours.rows.begin(), yours.rows.end());
        auto keep = [&](Column column, float certainty) {
            column.doubt += std::pow(std::log(std::clamp(certainty, 0.01f, 1.f)), 2);
            joined.columns.push_back(std::move(column));
        };
        auto catch_up = [&](Side& side, size_t until) {
            for (size_t place = side.moves.size(); place < until; ++place) {
                Column& column = side.group.columns[place];
                float most = (column.mass + LINK_WEIGHT * side.group.weight) * side.other_weight;
                side.moves.push_back(joined.columns.size());
                keep(std::move(column), 1 - side.totals[place] / most);
            }
        };
        for (auto [x, y, gain] : heaviest_chain(found, yours.columns.size())) {
            catch_up(sides[0], x), catch_up(sides[1], y);
            for (Side& side : sides) side.moves.push_back(joined.columns.size());
            keep(united(mine.columns[x], yours.columns[y]), gain / greater(sides[0].totals[x], sides[1].totals[y]));
        }
        for (Side& side : sides) {
            catch_up(side, side.group.columns.size());
            for (int row : side.group.rows)
                for (int& place : places[row]) place = side.moves[place];
        }
        return joined;
    }

    std::vector<float> pooled;  // by the panel's letters; zero between calls

    Column united(const Column& a, const Column& b) {
        pooled.resize(letters);
        Column column{{}, 0, a.doubt + b.doubt};
        for (auto* part : {&a, &b})
            for (auto [letter, mass] : part->entries) pooled[letter] += mass;
        for (auto* part : {&a, &b})
            for (auto& entry : part->entries)
                if (float mass = std::exchange(pooled[entry.place], 0.f); mass > 0) column.add(entry.place, mass);
        return column;
    }
};

}  // namespace betaalign
