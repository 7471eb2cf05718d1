// Trees from distances.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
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

// The pair of the first `left` rows that neighbour joining takes next, the lesser first.
inline std::pair<int, int> next_neighbours(const double* distances, long stride, const std::vector<double>& totals,
                                           int left) {
    auto cost = [&, others = left - 2.0](int a, int b) { return others * distances[b * stride + a] - totals[a]; };
    double least = HUGE_VAL;
    int first = 0, second = 1;
    vectorised([&](auto) {
        for (int b = 1; b < left; ++b) {
            double own = HUGE_VAL;
#pragma omp simd reduction(min : own)
            for (int a = 0; a < b; ++a) own = lesser(own, cost(a, b));
            if (own - totals[b] < least) std::tie(least, second) = std::pair(own - totals[b], b);
        }
    });
    for (int a = 1; a < second; ++a) first = cost(a, second) < cost(first, second) ? a : first;
    return {first, second};
}

// Neighbour joining, with BIONJ's variance weights.
inline Tree join_neighbours(std::vector<double> distances, int rows, float least_length) {
    std::vector<double> variances = distances, totals(rows);
    std::vector<int> node(rows);
    auto d = [&](int a, int b) -> double& { return distances[a * rows + b]; };
    auto v = [&](int a, int b) -> double& { return variances[a * rows + b]; };
    for (int a = 0; a < rows; ++a) {
        node[a] = a;
        d(a, a) = v(a, a) = 0;
        totals[a] = std::accumulate(&d(a, 0), &d(a, 0) + rows, 0.0);
    }
    Tree tree;
    auto attach = [&](int child, int parent, double length) {
        tree.push_back({child, parent, float(greater(length, 0.0)) + least_length});
    };
    // The nodes that are left fill the first rows of the tables.
    for (int left = rows, fresh = rows; left > 2; ++fresh) {
        const int others = left - 2;
        const auto [a, b] = next_neighbours(distances.data(), rows, totals, left);
        const double length_a = (d(a, b) + (totals[a] - totals[b]) / others) / 2, length_b = d(a, b) - length_a;
        attach(node[a], fresh, length_a);
        attach(node[b], fresh, length_b);
        double excess = 0;
        for (int c = 0; c < left; ++c) excess += v(b, c) - v(a, c);
        const double share = std::clamp(0.5 + excess / (2 * others * greater(v(a, b), 1e-9)), 0.0, 1.0);
        totals[a] = 0;
        for (int c = 0; c < left; ++c) {
            if (c == a || c == b) continue;
            const double joined = share * (d(a, c) - length_a) + (1 - share) * (d(b, c) - length_b);
            totals[a] += joined;
            totals[c] += joined - d(a, c) - d(b, c);
            d(a, c) = d(c, a) = joined;
            v(a, c) = v(c, a) = share * v(a, c) + (1 - share) * v(b, c) - share * (1 - share) * v(a, b);
        }
        node[a] = fresh;
        node[b] = node[--left];
        totals[b] = totals[left];
        for (int c = 0; c < left; ++c) {
            d(b, c) = d(c, b) = c == b ? 0 : d(left, c);
            v(b, c) = v(c, b) = c == b ? 0 : v(left, c);
        }
    }
    auto [child, parent] = std::minmax(node[0], node[1]);
    attach(child, parent, d(0, 1));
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
