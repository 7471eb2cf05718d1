// The cells that a pair HMM fills: a narrow band along anchors, and a bounded share of what lies between them.
#pragma once

#include <tuple>

#include "hmm/anchors.hpp"
#include "hmm/segment_pairs.hpp"

namespace betaalign {

// For each sum of two cursors, the least and the greatest cursor in a. Neither falls, nor rises by more than one.
struct Band {
    static constexpr int MARGIN = 8;  // to which the HMM adds some, since it fills whole vectors
    static constexpr int SHORTEST_ANCHORED = 64, WIDE = 32;
    static constexpr int TRIM = 8;  // residues at either end of an anchor, which may match by chance
    static constexpr size_t MOST_CELLS = 16'000'000;

    std::vector<int> low, high;
    size_t cells = 0;

    // Where the given anchors leave much open, exact matches may do better. With no anchor at all, a `reach` other than
    // 0 keeps the band that near the line between the corners.
    Band(const Sequence& a, const Sequence& b, const Odds& odds, std::vector<Anchor> anchors = {}, int reach = 0) {
        follow(anchors, a.size(), b.size());
        if (std::min(a.size(), b.size()) > SHORTEST_ANCHORED && cells > low.size() * WIDE) {
            const std::vector<Anchor> exact = find_anchors(a, b, odds.states);
            Band other = *this;
            other.follow(exact, a.size(), b.size());
            if (anchors.empty() || other.cells < cells / 2) std::tie(*this, anchors) = std::tie(other, exact);
        }
        if (reach && anchors.empty())
            straighten(a.size(), b.size(), reach);
        else if (cells > MOST_CELLS)
            narrow(likely_path(a, b, odds, anchors));
    }

private:
    void follow(const std::vector<Anchor>& anchors, int length_a, int length_b) {
        low.resize(length_a + length_b + 1);
        high.resize(low.size());
        cells = 0;
        int i0 = 0, j0 = 0, sum = 0;
        auto extend_to = [&](int i1, int j1) {
            for (; sum <= i1 + j1; ++sum) {
                low[sum] = std::max({std::max(i0, sum - j1) - MARGIN, sum - length_b, 0});
                high[sum] = std::min({std::min(i1, sum - j0) + MARGIN, sum, length_a});
                cells += high[sum] - low[sum] + 1;
            }
            i0 = i1;
            j0 = j1;
        };
        for (auto [i, j, length] : anchors)
            for (int step = std::min(TRIM, length / 2); step <= std::max(length - TRIM, length / 2); ++step)
                extend_to(i + step, j + step);
        extend_to(length_a, length_b);
    }

    void straighten(int length_a, int length_b, int reach) {
        std::vector<int> path;
        for (long sum = 0; sum <= length_a + length_b; ++sum) path.push_back(sum * length_a / (length_a + length_b));
        narrow(path, reach + std::abs(length_a - length_b) / 2);
    }

    // The cursor in a for each sum: along the anchors and the segment pairs between them, with one gap from each to
    // the next.
    static std::vector<int> likely_path(const Sequence& a, const Sequence& b, const Odds& odds,
                                        std::vector<Anchor> anchors) {
        std::vector<int> path{0};
        int i = 0, j = 0;
        auto step = [&](int along_a, int along_b, int count) {
            for (; count > 0; --count) {
                if (along_a) path.push_back(++i);
                if (along_b) path.push_back(i);
                j += along_b;
            }
        };
        auto follow = [&](Anchor next) {
            const int both = std::min(next.a - i, next.b - j);
            step(1, 1, !next.length ? both : i + j ? both / 2 : 0);
            const int surplus = (next.a - i) - (next.b - j);
            step(surplus > 0, surplus < 0, std::abs(surplus));
            step(1, 1, next.a + next.length - i);
        };
        anchors.push_back({int(a.size()), int(b.size()), 0});
        for (Anchor anchor : anchors) {
            const int i0 = i, j0 = j;
            if (std::min(anchor.a - i, anchor.b - j) > (anchors.size() > 1 ? WIDE : 0))
                for (Anchor pair : chain_segment_pairs({&a[i], &a[0] + anchor.a}, {&b[j], &b[0] + anchor.b}, odds))
                    follow({i0 + pair.a, j0 + pair.b, pair.length});
            follow(anchor);
        }
        return path;
    }

    // Keeps as wide a band around the path as fits, and is wanted.
    void narrow(const std::vector<int>& path, int widest = 1 << 16) {
        auto cells_within = [&](int reach) {
            size_t count = 0;
            for (size_t sum = 0; sum < path.size(); ++sum)
                count += std::min(high[sum], path[sum] + reach) - std::max(low[sum], path[sum] - reach) + 1;
            return count;
        };
        int reach = 4;
        for (int more = 1 << 14; more; more /= 2)
            if (reach + more <= widest && (cells <= MOST_CELLS || cells_within(reach + more) <= MOST_CELLS))
                reach += more;
        cells = cells_within(reach);
        for (size_t sum = 0; sum < path.size(); ++sum) {
            low[sum] = std::max(low[sum], path[sum] - reach);
            high[sum] = std::min(high[sum], path[sum] + reach);
        }
    }
};

}  // namespace betaalign
