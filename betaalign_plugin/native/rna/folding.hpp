// The probability of each base pair, summed over all nested structures (McCaskill's algorithm).
//
// A structure weighs the product of its pairs' weights and its loops' weights. A pair closes nothing (it stacks on the
// next), a small bulge, or any other loop. Only the pairs that rival other folds of their own stretch may branch off a
// loop (a candidate list, as in Wexler et al. 2007). Tables are banded: entry [i][n] is for the n residues from i on.
#pragma once

#include <cmath>
#include <vector>

#include "simd.hpp"

namespace betaalign {

class Folding {
public:
    // Within these, no band's weight can overflow.
    static constexpr int LONGEST_SPAN = 250;
    static constexpr float HEAVIEST_PAIR = 200;

    // pairs: length by span; entry [i][n] weighs the pair of the residues i and i + n.
    Folding(const float* pairs, int length, int span)
        : pairs(pairs),
          length(length),
          span(span),
          closed(cells(length + 2)),
          inner(cells(length + 2)),
          branches(length),
          unpaired(length),
          beyond(length + 1, 1) {
        vectorised([&](auto) {
            inner[at(length, 0)] = 1;
            for (int i = length; i--;) {
                close(i);
                branch(i);
            }
        });
    }

    double log_total() const {
        double sum = 0;
        for (double share : unpaired) sum -= std::log(share);
        return sum;
    }

    // Writes a table like `pairs`. It is the inside pass, differentiated.
    void probabilities(float* out) const {
        // Only a span's rows are needed at once.
        std::vector<double> of_closed(cells(RING)), of_inner(cells(RING)), unenclosed(length + 1);
        unenclosed[0] = 1;
        vectorised([&](auto) {
            for (int i = 0; i < length; ++i) {
                const int most = longest(i);
                double *own_closed = &of_closed[at(i % RING, 0)], *own_inner = &of_inner[at(i % RING, 0)];
                double* next_inner = &of_inner[at((i + 1) % RING, 0)];
                unenclosed[i + 1] += unenclosed[i] * unpaired[i];
                for (const Branch& branch : branches[i]) {
                    const int n = branch.length;
                    const double weight = closed[at(i, n)], *rest = &inner[at(i + n, 0)];
                    const double outer = unenclosed[i] * unpaired[i] * branch.after;
                    double sum = outer, *of_rest = &of_inner[at((i + n) % RING, 0)];
#pragma omp simd reduction(+ : sum)
                    for (int more = 0; more <= most - n; ++more) {
                        sum += own_inner[n + more] * rest[more];
                        of_rest[more] += own_inner[n + more] * weight;
                    }
                    own_closed[n] += sum;
                    unenclosed[i + n] += outer * weight;
                }
                for (int n = 1; n <= most; ++n) next_inner[n - 1] += own_inner[n] * UNPAIRED;
                for (int n = 1; n <= most; ++n) out[size_t(i) * span + n - 1] = own_closed[n] * closed[at(i, n)];
                for (int n = SHORTEST; n <= most; ++n) own_closed[n] *= weight(i, n);
                for (int n = SHORTEST; n <= most; ++n) next_inner[n - 2] += own_closed[n] * LOOP;
                for (auto [skip, fewer, factor] : NEXT_PAIRS) {
                    double* of_next = &of_closed[at((i + skip) % RING, 0)];
                    for (int n = SHORTEST; n <= most; ++n) of_next[n - fewer] += own_closed[n] * factor;
                }
                std::fill_n(own_closed, span + 1, 0.);
                std::fill_n(own_inner, span + 1, 0.);
            }
        });
    }

private:
    static constexpr int SHORTEST = 5;  // a pair and three residues in its loop
    static constexpr int RING = 256;
    static constexpr double LOOP = 2e-4, UNPAIRED = 0.88;
    static constexpr double RIVAL = 4e-2;  // of the weight of all folds of a stretch
    struct NextPair {
        int skip, fewer;
        double factor;
    };
    struct Branch {
        int length;
        double after;  // as in `beyond`
    };
    static constexpr NextPair NEXT_PAIRS[] = {{1, 2, 1}, {2, 3, 4e-3}, {1, 3, 4e-3}, {2, 4, 1e-2}};

    const float* pairs;
    const int length, span;
    std::vector<double> closed, inner;          // by the stretch's two ends pairing; by anything, inside a loop
    std::vector<std::vector<Branch>> branches;  // the candidates that start at each residue
    // Whole sequences would overflow, so the weight of the structures from a cursor on is only held in ratios.
    std::vector<double> unpaired;  // that after each residue, to that before it
    std::vector<double> beyond;    // that from each cursor within a span, to that after the current residue

    size_t cells(int rows) const { return at(std::min(rows, length + 2), 0); }
    size_t at(int i, int n) const { return size_t(i) * (span + 1) + n; }
    int longest(int i) const { return std::min(span, length - i); }
    double weight(int i, int n) const { return pairs[size_t(i) * span + n - 1]; }

    void close(int i) {
        const int most = longest(i);
#pragma omp simd
        for (int n = SHORTEST; n <= most; ++n) {
            double within = LOOP * inner[at(i + 1, n - 2)];
            for (auto [skip, fewer, factor] : NEXT_PAIRS) within += factor * closed[at(i + skip, n - fewer)];
            closed[at(i, n)] = weight(i, n) * within;
        }
    }

    // The first residue is unpaired, or starts a branch.
    void branch(int i) {
        const int most = longest(i);
        double *own = &inner[at(i, 0)], total = 1;
        own[0] = 1;
        for (int n = 1; n <= most; ++n) own[n] = inner[at(i + 1, n - 1)] * UNPAIRED;
        for (int n = SHORTEST; n <= most; ++n) {
            const double weight = closed[at(i, n)], *rest = &inner[at(i + n, 0)];
            if (weight <= RIVAL * own[n]) continue;
            branches[i].push_back({n, beyond[i + n]});
            total += weight * beyond[i + n];
#pragma omp simd
            for (int more = 0; more <= most - n; ++more) own[n + more] += weight * rest[more];
        }
        const double share = unpaired[i] = 1 / total;
        for (int n = 1; n <= most; ++n) beyond[i + n] *= share;
    }
};

}  // namespace betaalign
