// The probability of each base pair, summed over all nested structures (McCaskill's algorithm).
//
// A structure weighs the product of its pairs' weights and its loops' weights. A pair closes nothing (it stacks on the
// next), a small bulge, or any other loop. Tables are banded: entry [i][n] is for the n letters from i on.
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

    // pairs: length by span; entry [i][n] weighs the pair of the letters i and i + n.
    Folding(const float* pairs, int length, int span)
        : pairs(pairs),
          length(length),
          span(span),
          closed(cells()),
          inner(cells()),
          ending(cells()),
          growth(length + 1, 1) {
        vectorised([&](auto) { inside(); });
    }

    double log_total() const {
        double sum = 0;
        for (double factor : growth) sum += std::log(factor);
        return sum;
    }

    // Writes a table like `pairs`. It is the inside pass, differentiated.
    void probabilities(float* out) const {
        std::vector<double> of_closed(cells()), of_inner(cells()), of_ending(cells()), exterior(length + 1);
        exterior[length] = 1;
        for (int stop = length; stop > 0; --stop) {
            double share = exterior[stop] / growth[stop];
            exterior[stop - 1] += share;
            for (int n = 1; n <= std::min(span, stop); share /= growth[stop - n++]) {
                exterior[stop - n] += share * ending[at(stop, n)];
                of_ending[at(stop, n)] = share;
            }
        }
        vectorised([&](auto) {
            for (int i = 0; i < length; ++i)
                for (int n = std::min(span, length - i); n > 0; --n) {
                    const double any = of_inner[at(i, n)], *left = &inner[at(i, n)], *right = &ending[at(i + n, 0)];
                    double *of_left = &of_inner[at(i, n)], *of_right = &of_ending[at(i + n, 0)];
                    of_left[-1] += any * UNPAIRED;
#pragma omp simd
                    for (int last = SHORTEST; last <= n; ++last) {
                        of_left[-last] += any * right[last];
                        of_right[last] += any * left[-last];
                    }
                    const double own = of_closed[at(i, n)] + of_right[n];
                    out[size_t(i) * span + n - 1] = own * closed[at(i, n)];
                    if (n < SHORTEST) continue;
                    const double within = own * weight(i, n);
                    of_inner[at(i + 1, n - 2)] += within * LOOP;
                    for (auto [skip, fewer, factor] : NEXT_PAIRS) of_closed[at(i + skip, n - fewer)] += within * factor;
                }
        });
    }

private:
    static constexpr int SHORTEST = 5;  // a pair and three letters in its loop
    static constexpr double LOOP = 2e-4, UNPAIRED = 0.88;
    struct NextPair {
        int skip, fewer;
        double factor;
    };
    static constexpr NextPair NEXT_PAIRS[] = {{1, 2, 1}, {2, 3, 4e-3}, {1, 3, 4e-3}, {2, 4, 1e-2}};

    const float* pairs;
    const int length, span;
    std::vector<double> closed, inner;  // by the stretch's two ends pairing; by anything, inside a loop
    std::vector<double> ending;         // `closed`, by where the stretch stops
    std::vector<double> growth;         // of all structures up to a cursor, over those up to the one before

    size_t cells() const { return size_t(length + 1) * (span + 1); }
    size_t at(int i, int n) const { return size_t(i) * (span + 1) + n; }
    double weight(int i, int n) const { return pairs[size_t(i) * span + n - 1]; }

    void inside() {
        for (int i = length; i >= 0; --i) {
            inner[at(i, 0)] = 1;
            for (int n = 1; n <= std::min(span, length - i); ++n) {
                if (n >= SHORTEST) {
                    double within = LOOP * inner[at(i + 1, n - 2)];
                    for (auto [skip, fewer, factor] : NEXT_PAIRS) within += factor * closed[at(i + skip, n - fewer)];
                    ending[at(i + n, n)] = closed[at(i, n)] = weight(i, n) * within;
                }
                const double *left = &inner[at(i, n)], *right = &ending[at(i + n, 0)];
                double any = left[-1] * UNPAIRED;
#pragma omp simd reduction(+ : any)
                for (int last = SHORTEST; last <= n; ++last) any += left[-last] * right[last];
                inner[at(i, n)] = any;
            }
        }
        for (int stop = 1; stop <= length; ++stop) {
            double share = 1;
            for (int n = 1; n <= std::min(span, stop); share /= growth[stop - n++])
                growth[stop] += share * ending[at(stop, n)];
        }
    }
};

}  // namespace betaalign
