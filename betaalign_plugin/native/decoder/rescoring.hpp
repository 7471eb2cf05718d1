// Scores a lattice's edges on bootstrap trees, each estimated from a resampling of the best alignment's columns.
#pragma once

#include "decoder/phylogeny.hpp"
#include "random.hpp"

namespace betaalign {

struct Candidates {
    Graph graph;
    const int32_t* column_of_edge;
    const Pattern* at_an_end;  // per edge, the rows that have not begun or have ended
    const uint8_t* codes;      // rows by columns; a gap is one past the last code
    int rows, columns;
    std::vector<int32_t> best;

    int code(int row, int column) const { return codes[size_t(row) * columns + column]; }
};

struct Evolution {
    Spectrum spectrum;
    int gap;                        // the number of codes
    std::vector<float> membership;  // codes by states
    std::vector<float> odds;        // distances by codes by codes
    std::vector<float> distances;
    std::array<float, 3> indel_rates;
};

// Trees by rows by rows: posterior means from substitutions and shared gaps. The first tree weighs all columns alike.
inline std::vector<std::vector<double>> resampled_distances(const Candidates& candidates, const Evolution& evolution,
                                                            int trees, Random random) {
    constexpr float GAP_TRUST = 0.7f;
    const int rows = candidates.rows, gap = evolution.gap, grid = evolution.distances.size(),
              width = candidates.best.size();
    const int padded = whole_vectors<MAX_LANES>(grid), opening = gap * gap;
    std::vector<float> weights(size_t(trees) * width, 1.f), log_distances(grid), evidence((opening + 1) * padded),
        fit(padded);
    for (size_t k = width; k < weights.size(); ++k)
        weights[k] = -0.5 * std::log((1 - random.uniform()) * (1 - random.uniform()));
    std::vector<std::vector<double>> tables(trees, std::vector<double>(rows * rows));
    std::vector<int> events(width);
    vectorised([&](auto) {
        for (int place = 0; place < grid; ++place) {
            log_distances[place] = std::log(evolution.distances[place]);
            evidence[opening * padded + place] = GAP_TRUST * log_distances[place];
            float no_gap =
                GAP_TRUST * -2 * (evolution.indel_rates[0] + evolution.indel_rates[1]) * evolution.distances[place];
            for (int pair = 0; pair < opening; ++pair)
                evidence[pair * padded + place] = rough_log(evolution.odds[place * opening + pair]) + no_gap;
        }
        for (int a = 0; a < rows; ++a)
            for (int b = a + 1; b < rows; ++b) {
                for (int column = 0, last_side = 0; column < width; ++column) {
                    int x = candidates.code(a, candidates.best[column]),
                        y = candidates.code(b, candidates.best[column]);
                    int side = (x != gap) - (y != gap);
                    events[column] = x != gap && y != gap ? x * gap + y : side && side != last_side ? opening : -1;
                    if (x != gap || y != gap) last_side = side;
                }
                for (int tree = 0; tree < trees; ++tree) {
                    for (int place = 0; place < grid; ++place) fit[place] = 0.5f * log_distances[place];
                    for (int column = 0; column < width; ++column) {
                        if (events[column] < 0) continue;
                        const float weight = weights[size_t(tree) * width + column],
                                    *row = &evidence[events[column] * padded];
#pragma omp simd
                        for (int place = 0; place < padded; ++place) fit[place] += weight * row[place];
                    }
                    float peak = *std::max_element(fit.begin(), fit.begin() + grid), total = 0, mean = 0;
                    for (int place = 0; place < grid; ++place) fit[place] = fast_exp(greater(fit[place] - peak, -60.f));
                    for (int place = 0; place < grid; ++place) {
                        total += fit[place];
                        mean += fit[place] * log_distances[place];
                    }
                    tables[tree][a * rows + b] = tables[tree][b * rows + a] = std::exp(mean / total);
                }
            }
    });
    return tables;
}

// Each column's log likelihood, up to a constant per residue, under slow, middling and fast sites in fitted shares.
inline std::vector<float> column_scores(const Tree& tree, const Candidates& candidates, const Evolution& evolution,
                                        const std::vector<float>& leaves) {
    constexpr int SPEEDS = 3;
    constexpr float SPEED[SPEEDS] = {0.1f, 0.7f, 2.2f};
    std::vector<float> likelihoods[SPEEDS], scores(candidates.columns);
    for (int k = 0; k < SPEEDS; ++k) {
        likelihoods[k].resize(candidates.columns);
        column_likelihoods(tree, evolution.spectrum, SPEED[k], leaves.data(), candidates.codes, candidates.rows,
                           candidates.columns, likelihoods[k].data());
    }
    std::array<double, SPEEDS> shares{1, 1, 1};
    auto mixed = [&](int column) {
        return shares[0] * likelihoods[0][column] + shares[1] * likelihoods[1][column] +
               shares[2] * likelihoods[2][column];
    };
    for (int round = 0; round < 6; ++round) {
        std::array<double, SPEEDS> sites{0.5, 0.5, 0.5};
        for (int column : candidates.best)
            for (int k = 0; k < SPEEDS; ++k) sites[k] += shares[k] * likelihoods[k][column] / mixed(column);
        for (int k = 0; k < SPEEDS; ++k) shares[k] = sites[k] / (sites[0] + sites[1] + sites[2]);
    }
    for (int column = 0; column < candidates.columns; ++column) scores[column] = std::log(mixed(column));
    return scores;
}

// scores: trees by edges. A path's sum is its log likelihood on that tree, up to a constant of the family.
inline void score_on_trees(const Candidates& candidates, const Evolution& evolution, int trees, uint64_t seed,
                           double* scores) {
    const int states = evolution.spectrum.states, edges = candidates.graph.edges;
    // Dividing each residue by the root of its frequency keeps a column's likelihood within the range of a float.
    std::vector<float> leaves = evolution.membership;
    for (auto row = leaves.begin(); row != leaves.end(); row += states) {
        float frequency = std::inner_product(row, row + states, evolution.spectrum.frequencies.begin(), 0.f);
        std::for_each(row, row + states, [&](float& value) { value /= std::sqrt(frequency); });
    }
    leaves.resize(leaves.size() + states, 1.f);

    std::vector<Pattern> patterns(edges);
    for (int row = 0; row < candidates.rows; ++row)
        for (int edge = 0; edge < edges; ++edge)
            patterns[edge] |= Pattern(candidates.code(row, candidates.column_of_edge[edge]) != evolution.gap) << row;

    for (auto& distances : resampled_distances(candidates, evolution, trees, Random{seed})) {
        Tree tree = join_neighbours(distances, candidates.rows, 0.6f / (candidates.best.size() + 1));
        indel_scores(tree, candidates.graph, patterns.data(), candidates.at_an_end, candidates.rows,
                     evolution.indel_rates, scores);
        std::vector<float> substitutions = column_scores(tree, candidates, evolution, leaves);
        for (int edge = 0; edge < edges; ++edge) *scores++ += substitutions[candidates.column_of_edge[edge]];
    }
}

}  // namespace betaalign
