// Consistency for many rows. Every row is aligned with a few intermediate sequences, whose residues are a library's
// witnesses. That takes time in proportion to the rows, not to their cube.
#pragma once

#include <map>

#include "hmm/library.hpp"
#include "hmm/pairs.hpp"

namespace betaalign {

// Each pair's posteriors. A pair that is listed again, in either order, is aligned once.
inline std::vector<std::vector<Match>> align_pairs(const PairHmms& family, int threads) {
    std::map<std::pair<int, int>, int> firsts;
    std::vector<int> first_of;
    for (auto& pair : family.pairs)
        first_of.push_back(firsts.emplace(std::minmax(pair.a, pair.b), first_of.size()).first->second);
    std::vector<std::vector<Match>> matches(family.pairs.size());
    const std::vector<RowTables> tables = family.tables();
    parallel_for<PairHmm>(matches.size(), family.useful_threads(threads), [&](PairHmm& hmm, int index) {
        if (first_of[index] != index) return;
        auto& pair = family.pairs[index];
        const Row &a = family.sequences[pair.a], &b = family.sequences[pair.b];
        hmm.run<MATCHES>(tables[pair.a], tables[pair.b], family.model(pair), [&](const Diagonal& diagonal, auto lanes) {
            add_matches(diagonal, a, b, matches[index], lanes);
        });
        matches[index].shrink_to_fit();
    });
    for (int index = 0; index < int(matches.size()); ++index) {
        if (first_of[index] == index) continue;
        matches[index] = matches[first_of[index]];
        if (family.pairs[index].a != family.pairs[first_of[index]].a)
            for (Match& match : matches[index]) std::swap(match.mine, match.yours);
    }
    return matches;
}

// A star alignment: each residue's partner in the centre if that is sure, or else -1. The centre is b in every pair.
inline std::vector<std::vector<int>> star_guides(const PairHmms& star, float sure, int threads) {
    std::vector<std::vector<int>> guides;
    for (auto& row : star.sequences) guides.emplace_back(row.length(), -1);
    const std::vector<std::vector<Match>> matches = align_pairs(star, threads);
    for (size_t index = 0; index < matches.size(); ++index)
        for (auto [mine, yours, probability] : matches[index])
            if (probability > sure) guides[star.pairs[index].a][mine] = guides[star.pairs[index].b][yours] = yours;
    return guides;
}

// The family's pairs are a row and an intermediate; then, for each join, a row from either side of it.
inline Library consistency_library(const PairHmms& family, const std::vector<float>& weights, int threads) {
    std::vector<std::vector<Match>> matches = align_pairs(family, threads);
    Library library;
    library.negligible = 1e-3f;
    std::vector<int> starts(family.rows(), -1);  // of each intermediate among the witnesses
    std::vector<std::vector<int>> pairs_of(family.rows());
    for (size_t index = 0; index < matches.size(); ++index) {
        const int a = family.pairs[index].a, b = family.pairs[index].b;
        if (index + family.rows() > matches.size()) {
            library.links.push_back({a, b, std::move(matches[index])});
            continue;
        }
        if (starts[b] < 0) starts[b] = std::exchange(library.witnesses, library.witnesses + family.length(b));
        pairs_of[a].push_back(index);
    }
    library.rows.resize(family.rows());
    parallel_for<std::vector<int>>(family.rows(), threads, [&](std::vector<int>& left, int row) {
        const bool is_witness = starts[row] >= 0;
        left.assign(family.length(row), is_witness);
        for (int index : pairs_of[row])
            for (const Match& match : matches[index]) ++left[match.mine];
        std::vector<Testimony> residues(left.begin(), left.end());
        for (int index : pairs_of[row])
            for (auto [i, j, probability] : std::exchange(matches[index], {}))
                residues[i][--left[i]] = {starts[family.pairs[index].b] + j, probability};
        for (int i = 0; i < family.length(row) && is_witness; ++i) residues[i][0] = {starts[row] + i, 1};
        library.rows[row] = {std::move(residues), weights[row]};
    });
    return library;
}

}  // namespace betaalign
