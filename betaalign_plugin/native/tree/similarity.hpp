// Smith-Waterman scores with affine gaps, a target to each SIMD lane, without keeping an alignment.
#pragma once

#include <numeric>

#include "hmm/anchors.hpp"
#include "parallel.hpp"
#include "simd.hpp"

namespace betaalign {

constexpr int16_t HIGHEST_SCORE = 32000;

struct Scoring {
    const int16_t* scores;  // codes by codes
    int codes;
    int16_t open, extend;  // the costs of a gap's first residue, and of each further one
    // If the longer of a pair has `banded_from` residues, only paths that leave at most `reach` of the shorter one
    // sticking out past its ends count.
    int banded_from, reach;
};

// Smith-Waterman with one target to a lane (Rognes 2011).
template <int L>
class LocalScores {
public:
    static constexpr int LANES = 2 * L;

    LocalScores(const Scoring& scoring, const std::vector<const Sequence*>& targets) : scoring(scoring) {
        for (auto* target : targets) width = std::max(width, target->size());
        profile.assign((scoring.codes + 1) * width * LANES, -HIGHEST_SCORE);
        for (int code = 0; code < scoring.codes; ++code) {
            const int16_t* scores = scoring.scores + code * scoring.codes;
            for (size_t lane = 0; lane < targets.size(); ++lane)
                for (size_t j = 0; j < targets[lane]->size(); ++j)
                    profile[(code * width + j) * LANES + lane] = scores[(*targets[lane])[j]];
        }
    }

    // Only against the targets of `shortest` to `longest` residues.
    void score(const Sequence& query, int shortest, int longest, int16_t* result) {
        using Vector = typename Shorts<L>::Vector;
        const Vector zero = {}, highest = zero + HIGHEST_SCORE;
        const Vector open = zero + scoring.open, extend = zero + scoring.extend;
        const int length = query.size();
        const int reach = greater(length, shortest) >= scoring.banded_from ? scoring.reach : length + longest;
        const int behind = greater(length - shortest, 0) + reach, ahead = greater(longest - length, 0) + reach;
        previous.assign(size_t(2) * longest * LANES, 0);
        Vector best = zero;
        for (int i = 0; i < length; i += ROWS) {
            const int start = greater(i - behind, 0), stop = lesser(i + ahead + ROWS, longest);
            Vector* above = reinterpret_cast<Vector*>(previous.data()) + 2 * start;
            const Vector* match[ROWS];
            for (int row = 0; row < ROWS; ++row) {
                const int code = i + row < length ? query[i + row] : scoring.codes;
                match[row] = reinterpret_cast<const Vector*>(&profile[code * width * LANES]);
            }
            Vector diagonal[ROWS] = {}, across[ROWS] = {};
            if (start) diagonal[0] = above[-2];
            for (int j = start; j < stop; ++j, above += 2) {
                Vector up = above[0], down = above[1];
                for (int row = 0; row < ROWS; ++row) {
                    Vector here = diagonal[row] + match[row][j];
                    diagonal[row] = up;
                    here = here > highest ? highest : here;
                    best = best > here ? best : here;
                    here = here > zero ? here : zero;
                    const Vector opened = here - open;
                    here = here > down ? here : down;
                    up = here > across[row] ? here : across[row];
                    down -= extend;
                    across[row] -= extend;
                    down = down > opened ? down : opened;
                    across[row] = across[row] > opened ? across[row] : opened;
                }
                above[0] = up;
                above[1] = down;
            }
        }
        std::memcpy(result, &best, sizeof best);
    }

private:
    static constexpr int ROWS = 2;  // at a time, which halves the traffic to the cache

    Scoring scoring;
    size_t width = 0;
    AlignedVector<int16_t> profile;   // codes and a blank by places by lanes
    AlignedVector<int16_t> previous;  // for each place, the row above: its best paths, and those in a gap
};

// Fills queries by targets. If they are the same sequences, each pair is scored once, and none with itself.
inline void local_scores(const std::vector<Sequence>& queries, const std::vector<Sequence>& targets,
                         const Scoring& scoring, int threads, float* table) {
    const bool symmetric = queries == targets;
    const int lanes = 2 * active_lanes, count = targets.size();
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return targets[a].size() < targets[b].size(); });
    constexpr size_t RESIDUES = 20'000;  // of a task's queries, which share the cost of its profile
    size_t residues = 1;
    for (auto& query : queries) residues += query.size();
    const int batch = std::max<size_t>(RESIDUES * queries.size() / residues, 8);
    const int blocks = (count + lanes - 1) / lanes, tasks = blocks * ((queries.size() + batch - 1) / batch);
    parallel_for<char>(tasks, threads, [&](char, int task) {
        const int first = task % blocks * lanes, last = std::min(first + lanes, count - symmetric);
        // A block takes as long as its longest target, so the longer of a pair is the query.
        const int start = std::max(task / blocks * batch, symmetric ? first + 1 : 0);
        const int stop = std::min<int>((task / blocks + 1) * batch, queries.size());
        if (start >= stop || first >= last) return;
        std::vector<const Sequence*> block;
        for (int rank = first; rank < last; ++rank) block.push_back(&targets[order[rank]]);
        vectorised([&](auto width) {
            LocalScores<decltype(width)::value> scorer(scoring, block);
            int16_t scores[2 * MAX_LANES];
            for (int rank = start; rank < stop; ++rank) {
                const size_t query = symmetric ? order[rank] : rank;
                const int end = symmetric ? std::min(last, rank) : last;
                scorer.score(queries[query], targets[order[first]].size(), targets[order[end - 1]].size(), scores);
                for (int other = first; other < end; ++other) {
                    table[query * count + order[other]] = scores[other - first];
                    if (symmetric) table[size_t(order[other]) * count + query] = scores[other - first];
                }
            }
        });
    });
}

}  // namespace betaalign
