// Samples alignments column by column. Samples that reach the same state share one call of the network.
#pragma once

#include <map>

#include "decoder/embeddings.hpp"
#include "random.hpp"

namespace betaalign {

// Every path from node 0 to node 1 is a valid alignment. An edge comes after all edges into its source.
struct Lattice {
    std::vector<int32_t> cursors;  // nodes by rows
    std::vector<int32_t> sources, targets, counts;
    std::vector<float> log_probabilities;
};

class Sampler {
public:
    Sampler(const PairwisePosteriors& pairwise, const Network& network, uint64_t seed, float least_doubt)
        : pairwise(pairwise),
          rows(pairwise.rows()),
          reading(network, rows),
          random{seed},
          least_doubt(least_doubt),
          embeddings(pairwise, network.embed) {}

    Lattice sample(int count) && {
        lattice.cursors.resize(rows);
        for (int row = 0; row < rows; ++row) lattice.cursors.push_back(pairwise.family.length(row));
        frontier[0].push_back({Cursors(rows), 0, count});
        // States are taken in order of the residues behind them, so all samples bound for a state arrive before it goes
        // on.
        while (!frontier.empty()) {
            auto level = frontier.extract(frontier.begin());
            for (const Node& node : level.mapped()) expand(node);
        }
        return std::move(lattice);
    }

private:
    static constexpr float LENIENCE = 8;  // times the least doubt, for a few samples

    struct Node {
        Cursors cursors;
        int id, count;
    };

    const PairwisePosteriors& pairwise;
    const int rows;
    Reading reading;
    Random random;
    const float least_doubt;
    Embeddings embeddings;
    Vetoes vetoes;         // at the node that is being expanded
    bool is_read = false;  // whether the network has read that
    std::map<int, std::vector<Node>> frontier;
    Lattice lattice;

    void expand(const Node& node) {
        Pattern unfinished = pairwise.unfinished(node.cursors);
        if (!(unfinished & (unfinished - 1))) return follow(node, unfinished, node.count, 0);
        // The network is not asked where less than one of the samples is expected to change course.
        const float doubt = pairwise.doubt(node.cursors);
        if (doubt < least_doubt) return follow(node, node.cursors.previous, node.count, 0);
        if (doubt < LENIENCE * least_doubt && doubt * node.count < 1)
            return follow(node, node.cursors.previous, node.count, std::log1p(-doubt));
        vetoes = pairwise.vetoes(node.cursors);
        is_read = false;
        decide(node, unfinished, 0, 0, node.count, 0);
    }

    // Splits the samples between a residue and a gap in each row, in proportion but for a random rounding.
    void decide(const Node& node, Pattern undecided, int row, Pattern residues, int count, float log_probability) {
        if (!undecided) return follow(node, residues, count, log_probability);
        while (!has(undecided, row)) ++row;
        const Pattern bit = Pattern(1) << row, rest = undecided & ~bit;
        if (!rest && !residues) return follow(node, bit, count, log_probability);
        const Pattern gaps = ~(residues | undecided);
        if (const bool moves = vetoes.allow_residue(row, residues, gaps);
            moves != vetoes.allow_gap(row, residues, gaps, rest))
            return decide(node, rest, row, moves ? residues | bit : residues, count, log_probability);
        if (!std::exchange(is_read, true)) reading.read([&](float* table) { embeddings.fill(node.cursors, table); });
        // Written so that even a model that gives NaN leads to a valid alignment.
        const float logit = lesser(greater(reading.logit(row, residues), -30.f), 30.f);
        const float log_residue = -std::log1p(std::exp(-logit));
        const int with_residue = lesser(int(count * std::exp(double(log_residue)) + random.uniform()), count);
        if (with_residue > 0) decide(node, rest, row, residues | bit, with_residue, log_probability + log_residue);
        if (with_residue < count)
            decide(node, rest, row, residues, count - with_residue, log_probability + log_residue - logit);
    }

    void follow(const Node& node, Pattern pattern, int count, float log_probability) {
        Cursors next = node.cursors;
        next.advance(pattern);
        lattice.sources.push_back(node.id);
        lattice.targets.push_back(pairwise.unfinished(next) ? arrive(std::move(next), count) : 1);
        lattice.counts.push_back(count);
        lattice.log_probabilities.push_back(log_probability);
    }

    int arrive(Cursors cursors, int count) {
        auto& level = frontier[std::accumulate(cursors.at.begin(), cursors.at.end(), 0)];
        for (Node& node : level)
            if (node.cursors == cursors) return node.count += count, node.id;
        int id = lattice.cursors.size() / rows;
        lattice.cursors.insert(lattice.cursors.end(), cursors.at.begin(), cursors.at.end());
        level.push_back({std::move(cursors), id, count});
        return id;
    }
};

}  // namespace betaalign
