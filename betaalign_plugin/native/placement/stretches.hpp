// The stretches in which a query follows a close relative without a gap. They need no HMM (seed, chain and extend).
#pragma once

#include "hmm/row.hpp"

namespace betaalign {

class Stretches {
public:
    // No stretch crosses one of the query's breaks, or of the relative's `bounds`.
    Stretches(const Row& query, const Row& relative, const std::vector<int>& bounds, int states)
        : query(query), relative(relative), bounds(bounds), states(states) {}

    // They rise in both rows. Only the relative's residues from first to last are searched.
    std::vector<Anchor> find(int first, int last) const {
        const int whole = query.length();
        if (whole >= SHORTEST && whole == last - first && room_after(0, first) == whole &&
            is_gapless(0, first, whole, INNER_DROP))
            return {{0, first, whole}};
        const Sequence searched(relative.codes.begin() + first, relative.codes.begin() + last);
        std::vector<Anchor> joined, sure;
        for (Anchor anchor : find_anchors(query.codes, searched, states)) {
            for (anchor.b += first; anchor.length > 0;) {
                const int length = std::min(anchor.length, room_after(anchor.a, anchor.b));
                append(joined, {anchor.a, anchor.b, length});
                anchor = {anchor.a + length, anchor.b + length, anchor.length - length};
            }
        }
        for (Anchor stretch : joined) {
            stretch = with_sure_ends(stretch);
            const Anchor before = sure.empty() ? Anchor{} : sure.back();
            const bool rises = stretch.a >= before.a + before.length && stretch.b >= before.b + before.length;
            if (rises && stretch.length >= SHORTEST) sure.push_back(stretch);
        }
        return sure;
    }

private:
    static constexpr int SHORTEST = 24;
    static constexpr int MARGIN = 20;  // longer than a k-mer, so that the HMM sees all of a repeat that holds a gap
    // A match scores 1. Gaps may hide where the score drops farther than this, between anchors and towards an end.
    static constexpr int MISMATCH = 3, INNER_DROP = 7, OUTER_DROP = 3;

    const Row &query, &relative;
    const std::vector<int>& bounds;
    const int states;

    // The cursors around the unbroken piece that holds a residue.
    std::pair<int, int> piece(const Row& row, int residue) const {
        const std::vector<int>& breaks = &row == &query ? query.breaks : bounds;
        const auto next = std::upper_bound(breaks.begin(), breaks.end(), residue);
        return {next == breaks.begin() ? 0 : next[-1], next == breaks.end() ? row.length() : *next};
    }

    int room_after(int i, int j) const { return std::min(piece(query, i).second - i, piece(relative, j).second - j); }

    bool is_gapless(int i, int j, int length, int most) const {
        for (int step = 0, drop = 0; step < length; ++step) {
            const int mine = query.codes[i + step], yours = relative.codes[j + step];
            if (mine < states && yours < states) drop = mine == yours ? std::max(drop - 1, 0) : drop + MISMATCH;
            if (drop > most) return false;
        }
        return true;
    }

    void append(std::vector<Anchor>& joined, Anchor next) const {
        if (!joined.empty()) {
            auto& [i, j, length] = joined.back();
            const int reach = next.a - i;
            if (next.b - j == reach && reach < room_after(i, j) &&
                is_gapless(i + length, j + length, reach - length, INNER_DROP)) {
                length = reach + next.length;
                return;
            }
        }
        joined.push_back(next);
    }

    // Each end either reaches that of the query's piece, or draws back.
    Anchor with_sure_ends(Anchor stretch) const {
        const auto [i, j, length] = stretch;
        const auto [start, stop] = piece(query, i);
        const auto [first, last] = piece(relative, j);
        const int before = i - start, after = stop - i - length;
        const bool starts = j - before >= first && is_gapless(start, j - before, before, OUTER_DROP);
        const bool stops = j + length + after <= last && is_gapless(i + length, j + length, after, OUTER_DROP);
        const int left = starts ? before : -MARGIN, right = stops ? after : -MARGIN;
        return {i - left, j - left, length + left + right};
    }
};

}  // namespace betaalign
