// How likely a lattice's columns (by Felsenstein's pruning) and gaps are on a tree.
#pragma once

#include <array>
#include <numeric>

#include "decoder/cursors.hpp"
#include "decoder/paths.hpp"
#include "hmm/pair_hmm.hpp"
#include "tree/trees.hpp"

namespace betaalign {

// Two states at distance t occur together as vectors * exp(-rates * t) * vectors'.
struct Spectrum {
    int states;
    std::vector<float> frequencies, rates, vectors;

    void transitions(float distance, float* table) const {
        std::fill_n(table, states * states, 0.f);
        float column[32];
        for (int k = 0; k < states; ++k) {
            for (int to = 0; to < states; ++to) column[to] = vectors[to * states + k];
            float kept = fast_exp(-lesser(rates[k] * distance, 60.f));
            for (int from = 0; from < states; ++from) {
                float scale = column[from] * kept / frequencies[from];
                for (int to = 0; to < states; ++to) table[from * states + to] += scale * column[to];
            }
        }
    }
};

// Felsenstein's pruning, with a column in each lane. leaves: codes by states. columns: rows by count, of codes.
inline void column_likelihoods(const Tree& tree, const Spectrum& spectrum, float speed, const float* leaves,
                               const uint8_t* columns, int rows, int count, float* likelihoods) {
    const int states = spectrum.states, nodes = tree.size() + 1;
    std::vector<float> transitions(tree.size() * states * states), partials(nodes * states * MAX_LANES);
    vectorised([&](auto lanes) {
        constexpr int L = lanes;
        using Vector = typename Floats<L>::Vector;
        for (size_t branch = 0; branch < tree.size(); ++branch)
            spectrum.transitions(tree[branch].length * speed, &transitions[branch * states * states]);
        auto partial = [&](int node) { return &partials[node * states * L]; };
        for (int start = 0; start < count; start += L) {
            const int filled = lesser(L, count - start);
            std::fill(partials.begin() + rows * states * L, partials.end(), 1.f);
            for (int row = 0; row < rows; ++row)
                for (int lane = 0; lane < filled; ++lane)
                    for (int state = 0; state < states; ++state)
                        partials[(row * states + state) * L + lane] =
                            leaves[columns[size_t(row) * count + start + lane] * states + state];
            for (size_t branch = 0; branch < tree.size(); ++branch) {
                const float* table = &transitions[branch * states * states];
                const Vector* below = (Vector*)partial(tree[branch].child);
                Vector* above = (Vector*)partial(tree[branch].parent);
                for (int from = 0; from < states; from += 4) {
                    Vector sums[4] = {};
                    for (int to = 0; to < states; ++to)
                        for (int k = 0; k < 4; ++k) sums[k] += table[(from + k) * states + to] * below[to];
                    for (int k = 0; k < 4; ++k) above[from + k] *= sums[k];
                }
            }
            const Vector* root = (Vector*)partial(tree.back().parent);
            Vector total = {};
            for (int state = 0; state < states; ++state) total += spectrum.frequencies[state] * root[state];
            for (int lane = 0; lane < filled; ++lane) likelihoods[start + lane] = greater(float(total[lane]), 1e-36f);
        }
    });
}

// The log probability of each edge's indels. A column's residue exists on the least subtree that joins its rows, so a
// branch at the rim of that subtree carries an insertion or a deletion. A node's runs are those of its first edge in.
// rates: of short and long gaps per unit of length, and of a huge gap at an end.
inline void indel_scores(const Tree& tree, const Graph& graph, const Pattern* patterns, const Pattern* at_an_end,
                         int rows, const std::array<float, 3>& rates, double* scores) {
    const int branches = tree.size(), longest = Cursors::LONGEST_RUN;
    std::vector<Pattern> below(branches + 1);
    for (int row = 0; row < rows; ++row) below[row] = Pattern(1) << row;
    std::vector<Pattern> side(branches);
    for (int branch = 0; branch < branches; ++branch)
        below[tree[branch].parent] |= side[branch] = below[tree[branch].child];
    const Pattern everyone = below[tree.back().parent];

    std::vector<float> inner(longest + 2), outer(longest + 2);  // the chance of a gap of each length
    for (int length = 1; length <= longest + 1; ++length) {
        auto geometric = [&](int kind) { return (1 - EXTENSION[kind]) * std::pow(EXTENSION[kind], float(length - 1)); };
        inner[length] =
            rates[0] * geometric(SHORT_GAP) + rates[1] * (geometric(LONG_GAP) + 0.02f * geometric(HUGE_GAP));
        outer[length] = rates[2] * geometric(HUGE_GAP);
    }

    std::vector<int8_t> runs(size_t(graph.nodes) * branches),
        next(branches);  // positive where the child's side has the residues
    std::vector<bool> reached(graph.nodes);
    std::vector<int> directions(branches + 1);
    for (int edge = 0; edge < graph.edges; ++edge) {
        const Pattern pattern = patterns[edge];
        for (int node = 0; node <= branches; ++node) directions[node] = node < rows && has(pattern, node) ? 2 : 0;
        for (int branch = 0; branch < branches; ++branch) {
            directions[tree[branch].parent] += (pattern & side[branch]) != 0;
            directions[tree[branch].child] += (pattern & ~side[branch]) != 0;
        }
        float score = 0;
        for (int branch = 0; branch < branches; ++branch) {
            const bool child = directions[tree[branch].child] > 1, parent = directions[tree[branch].parent] > 1;
            const int run = runs[size_t(graph.sources[edge]) * branches + branch];
            const float length = tree[branch].length;
            if (child == parent) {
                next[branch] = child ? 0 : run;
                if (child) score -= 2 * (rates[0] + rates[1]) * length;
                continue;
            }
            const int sign = child ? 1 : -1, before = greater(run * sign, 0);
            const Pattern waiting = child ? everyone & ~side[branch] : side[branch];
            const bool terminal = !(waiting & ~at_an_end[edge]);
            auto weight = [&](int gap) { return gap ? length * inner[gap] + terminal * outer[gap] : 1; };
            score += std::log(weight(before + 1) / weight(before));
            next[branch] = sign * lesser(before + 1, longest);
        }
        scores[edge] = score;
        if (!reached[graph.targets[edge]])
            std::copy(next.begin(), next.end(), &runs[size_t(graph.targets[edge]) * branches]);
        reached[graph.targets[edge]] = true;
    }
}

}  // namespace betaalign
