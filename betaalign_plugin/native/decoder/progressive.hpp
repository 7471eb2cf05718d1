// Progressive alignment for maximum expected accuracy, with tree-dependent iterative refinement.
#pragma once

#include <algorithm>
#include <utility>

#include "decoder/pairwise.hpp"

namespace betaalign {

class Progressive {
public:
    using Columns = std::vector<Pattern>;

    explicit Progressive(const PairwisePosteriors& pairwise) : pairwise(pairwise), rows(pairwise.rows()) {}

    // Joins the closest groups first, by average linkage; then cuts at each branch of that tree and joins again.
    Columns align(std::vector<double> distances) const {
        std::vector<Columns> groups(rows);
        std::vector<Pattern> members(rows), clades;
        for (int row = 0; row < rows; ++row)
            groups[row].assign(pairwise.family.length(row), members[row] = Pattern(1) << row);
        for (int joins = 1; joins < rows; ++joins) {
            int a = -1, b = -1;
            for (int x = 0; x < rows; ++x)
                for (int y = x + 1; y < rows; ++y)
                    if (members[x] && members[y] && (a < 0 || distances[x * rows + y] < distances[a * rows + b])) {
                        a = x;
                        b = y;
                    }
            for (int other = 0; other < rows; ++other)
                distances[a * rows + other] = distances[other * rows + a] =
                    (distances[a * rows + other] + distances[b * rows + other]) / 2;
            groups[a] = join(groups[a], groups[b]);
            clades.push_back(members[a]);
            clades.push_back(members[b]);
            members[a] |= std::exchange(members[b], 0);
        }
        // From the smallest clade, so that only the shape of the tree counts.
        auto rank = [](Pattern clade) { return std::pair(__builtin_popcount(clade), clade); };
        std::sort(clades.begin(), clades.end(), [&](Pattern a, Pattern b) { return rank(a) < rank(b); });
        Columns columns = groups[0];
        for (Pattern clade : clades) columns = join(restricted(columns, clade), restricted(columns, ~clade));
        return columns;
    }

private:
    const PairwisePosteriors& pairwise;
    const int rows;

    static Columns restricted(const Columns& columns, Pattern kept) {
        Columns part;
        for (Pattern pattern : columns)
            if (pattern & kept) part.push_back(pattern & kept);
        return part;
    }

    Columns join(const Columns& mine, const Columns& yours) const {
        std::vector<std::vector<int>> places(rows);
        std::vector<float> sums(yours.size());
        for (size_t column = 0; column < yours.size(); ++column)
            for (int row = 0; row < rows; ++row)
                if (has(yours[column], row)) places[row].push_back(column);
        std::vector<Match> matches;
        std::vector<int> cursors(rows);
        for (size_t column = 0; column < mine.size(); ++column) {
            int first = yours.size(), last = -1;
            for (int a = 0; a < rows; ++a) {
                if (!has(mine[column], a)) continue;
                for (int b = 0; b < rows; ++b)
                    if (!places[b].empty())
                        for (auto [residue, probability] : pairwise.posteriors(a, b, true)[cursors[a]]) {
                            int place = places[b][residue];
                            sums[place] += pairwise.weights[a] * pairwise.weights[b] * probability;
                            first = std::min(first, place);
                            last = std::max(last, place);
                        }
                ++cursors[a];
            }
            for (int place = last; place >= first; --place)
                if (float gain = std::exchange(sums[place], 0.f); gain > 0)
                    matches.push_back({int(column), place, gain});
        }
        Columns joined;
        auto next_mine = mine.begin(), next_yours = yours.begin();
        auto catch_up = [&](auto until_mine, auto until_yours) {
            joined.insert(joined.end(), next_mine, until_mine);
            joined.insert(joined.end(), next_yours, until_yours);
            next_mine = until_mine;
            next_yours = until_yours;
        };
        for (auto& match : heaviest_chain(matches, yours.size())) {
            catch_up(mine.begin() + match.mine, yours.begin() + match.yours);
            joined.push_back(*next_mine++ | *next_yours++);
        }
        catch_up(mine.end(), yours.end());
        return joined;
    }
};

}  // namespace betaalign
