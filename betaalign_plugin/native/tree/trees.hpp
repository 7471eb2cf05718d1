// Trees from distances.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "simd.hpp"

namespace betaalign {

// Leaves are the nodes below the number of rows. A branch comes after those below it; the last one's parent is the
// root.
struct Branch {
    int child, parent;
    float length;
};
using Tree = std::vector<Branch>;

// Neighbour joining, with BIONJ's variance weights.
inline Tree join_neighbours(std::vector<double> distances, int rows, float least_length) {
    std::vector<double> variances = distances, totals(rows);
    std::vector<int> active(rows), node(rows);
    for (int row = 0; row < rows; ++row) active[row] = node[row] = row;
    auto d = [&](int a, int b) -> double& { return distances[a * rows + b]; };
    auto v = [&](int a, int b) -> double& { return variances[a * rows + b]; };
    Tree tree;
    auto attach = [&](int child, int parent, double length) {
        tree.push_back({child, parent, float(greater(length, 0.0)) + least_length});
    };
    for (int fresh = rows; active.size() > 2; ++fresh) {
        const int others = active.size() - 2;
        for (int a : active) {
            totals[a] = 0;
            for (int b : active) totals[a] += a == b ? 0 : d(a, b);
        }
        int a = active[0], b = active[1];
        auto cost = [&](int x, int y) { return others * d(x, y) - totals[x] - totals[y]; };
        for (int x : active)
            for (int y : active)
                if (x < y && cost(x, y) < cost(a, b)) {
                    a = x;
                    b = y;
                }
        const double length_a = (d(a, b) + (totals[a] - totals[b]) / others) / 2, length_b = d(a, b) - length_a;
        attach(node[a], fresh, length_a);
        attach(node[b], fresh, length_b);
        active.erase(std::find(active.begin(), active.end(), b));
        double excess = 0;
        for (int c : active) excess += c == a ? 0 : v(b, c) - v(a, c);
        const double share = std::clamp(0.5 + excess / (2 * others * greater(v(a, b), 1e-9)), 0.0, 1.0);
        for (int c : active) {
            if (c == a) continue;
            d(a, c) = d(c, a) = share * (d(a, c) - length_a) + (1 - share) * (d(b, c) - length_b);
            v(a, c) = v(c, a) = share * v(a, c) + (1 - share) * v(b, c) - share * (1 - share) * v(a, b);
        }
        node[a] = fresh;
    }
    auto [child, parent] = std::minmax(node[active[0]], node[active[1]]);
    attach(child, parent, d(active[0], active[1]));
    return tree;
}

// The tree as a list of joins, two nodes each, rooted midway between its farthest leaves. Join k makes node rows + k.
inline std::vector<int32_t> rooted_joins(const Tree& tree, int rows) {
    std::vector<std::vector<std::pair<int, double>>> neighbours(tree.size() + 1);
    for (auto [child, parent, length] : tree) {
        neighbours[child].push_back({parent, length + 1e-6});
        neighbours[parent].push_back({child, length + 1e-6});
    }
    std::vector<double> depths(neighbours.size());
    std::vector<int> back(neighbours.size());
    auto measure = [&](auto& self, int node, int from, double depth) -> void {
        depths[node] = depth;
        back[node] = from;
        for (auto [next, length] : neighbours[node])
            if (next != from) self(self, next, node, depth + length);
    };
    int far = 0;
    for (int pass = 0; pass < 2; ++pass) {
        measure(measure, far, -1, 0);
        far = std::max_element(depths.begin(), depths.end()) - depths.begin();
    }
    int middle = far;
    while (depths[back[middle]] > depths[far] / 2) middle = back[middle];

    std::vector<int32_t> joins;
    auto clade = [&](auto& self, int node, int from) -> int {
        if (node < rows) return node;
        std::vector<int> halves;
        for (auto [next, length] : neighbours[node])
            if (next != from) halves.push_back(self(self, next, node));
        joins.insert(joins.end(), halves.begin(), halves.end());
        return rows + joins.size() / 2 - 1;
    };
    int left = clade(clade, middle, back[middle]), right = clade(clade, back[middle], middle);
    joins.insert(joins.end(), {left, right});
    return joins;
}

}  // namespace betaalign
