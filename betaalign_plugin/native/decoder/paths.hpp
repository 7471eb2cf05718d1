// Forward-backward and Viterbi over a graph, in which each edge comes after all edges into its source.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace betaalign {

// Paths start at the first edge's source and end at the last edge's target.
struct Graph {
    const int32_t *sources, *targets;
    int edges, nodes;

    int start() const { return sources[0]; }
    int end() const { return targets[edges - 1]; }
};

constexpr double UNREACHED = -std::numeric_limits<double>::infinity();

inline double log_add(double a, double b) {
    if (a < b) std::swap(a, b);
    return b == UNREACHED ? a : a + std::log1p(std::exp(b - a));
}

// Each edge's probability, where a path's is in proportion to the exponential of its scores' sum. Returns the log
// total.
inline double edge_posteriors(const Graph& graph, const double* scores, double* posteriors) {
    std::vector<double> before(graph.nodes, UNREACHED), after(graph.nodes, UNREACHED);
    before[graph.start()] = after[graph.end()] = 0;
    for (int edge = 0; edge < graph.edges; ++edge)
        before[graph.targets[edge]] = log_add(before[graph.targets[edge]], before[graph.sources[edge]] + scores[edge]);
    for (int edge = graph.edges - 1; edge >= 0; --edge) {
        double onward = scores[edge] + after[graph.targets[edge]];
        after[graph.sources[edge]] = log_add(after[graph.sources[edge]], onward);
        posteriors[edge] = std::exp(before[graph.sources[edge]] + onward - before[graph.end()]);
    }
    return before[graph.end()];
}

inline std::vector<int32_t> heaviest_path(const Graph& graph, const double* weights) {
    std::vector<double> best(graph.nodes);
    std::vector<int32_t> way_in(graph.nodes, -1), path;
    for (int edge = 0; edge < graph.edges; ++edge) {
        int target = graph.targets[edge];
        double weight = best[graph.sources[edge]] + weights[edge];
        if (way_in[target] < 0 || weight > best[target]) {
            best[target] = weight;
            way_in[target] = edge;
        }
    }
    for (int edge = way_in[graph.end()]; edge >= 0; edge = way_in[graph.sources[edge]]) path.push_back(edge);
    std::reverse(path.begin(), path.end());
    return path;
}

}  // namespace betaalign
