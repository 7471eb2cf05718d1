// Where a gap could stand in several places, give it the same one in every sequence (as variant callers normalise).
#pragma once

#include <tuple>

#include "hmm/row.hpp"

namespace betaalign {

constexpr int NON_CODING = -1, ADDED = -2;  // the second is for a column that the reference lacks

// A column that the query may use.
struct Site {
    int code, depth;
    int phase;  // its place in a codon, or one of the above
};

class GapSettler {
public:
    GapSettler(const Row& query, const std::vector<Site>& sites, int states)
        : query(query), sites(sites), states(states), of_bases(states == 4) {}

    // Takes and returns each residue's site, or -1.
    std::vector<int> settle(std::vector<int> places) const {
        std::vector<Anchor> blocks;
        for (int i = 0; i < query.length(); ++i) {
            if (places[i] < 0) continue;
            if (i == 0 || places[i - 1] < 0 || places[i - 1] + 1 < places[i] || query.has_break(i))
                blocks.push_back({i, places[i], 0});
            ++blocks.back().length;
        }
        for (size_t middle = 1; middle + 1 < blocks.size(); ++middle)
            if (restore_frame(blocks[middle - 1], blocks[middle], blocks[middle + 1]))
                blocks.erase(blocks.begin() + middle--);
        for (size_t next = 1; next < blocks.size(); ++next) slide(blocks[next - 1], blocks[next]);
        std::fill(places.begin(), places.end(), -1);
        for (auto [i, site, length] : blocks) std::iota(places.begin() + i, places.begin() + i + length, site);
        return places;
    }

private:
    static constexpr int NEAR = 30;        // bases between two gaps that may be one
    static constexpr int FRAME_WORTH = 3;  // mismatches
    static constexpr int MISMATCH = 4;     // in residues that fill the reference's columns, and not added ones
    static constexpr int DROP = 40;        // in the same unit: the loss at which a gap slides no farther

    const Row& query;
    const std::vector<Site>& sites;
    const int states;
    const bool of_bases;

    static int diagonal(const Anchor& block) { return block.b - block.a; }

    // The pair so many steps from a block's start, on its diagonal.
    std::pair<int, int> residues(const Anchor& block, int step) const {
        return {query.codes[block.a + step], sites[block.b + step].code};
    }

    bool matches(const Anchor& block, int step) const {
        const auto [mine, yours] = residues(block, step);
        return mine == yours;
    }

    bool is_unbroken(const Anchor& left, const Anchor& right) const {
        const auto next = std::upper_bound(query.breaks.begin(), query.breaks.end(), left.a);
        return next == query.breaks.end() || *next > right.a;
    }

    static void move_boundary(Anchor& left, Anchor& right, int shift) {
        left.length += shift;
        right = {right.a + shift, right.b + shift, right.length - shift};
    }

    // What is gained as the boundary between two blocks moves on by one from a shift.
    int gain(const Anchor& left, const Anchor& right, int shift) const {
        const int step = left.length + shift;
        const int filled = (sites[right.b + shift].phase == ADDED) - (sites[left.b + step].phase == ADDED);
        return filled + MISMATCH * (matches(left, step) - matches(right, shift));
    }

    // Among equally good places: where most rows have a gap already, then between codons, then the leftmost.
    void slide(Anchor& left, Anchor& right) const {
        if (!is_unbroken(left, right)) return;
        auto rank = [&](int shift, int gained, int depth) {
            return std::tuple(-gained, depth, sites[left.b + left.length + shift].phase > 0, shift);
        };
        auto best = rank(0, 0, 0);
        for (int way : {-1, 1}) {
            int gained = 0, depth = 0;  // the second is that of the gap's sites
            for (int shift = way; - left.length < shift && shift < right.length && gained > -DROP; shift += way) {
                const int crossed = way < 0 ? shift : shift - 1, step = left.length + crossed;
                if (!of_bases && residues(left, step) != residues(right, crossed)) break;
                gained += way * gain(left, right, crossed);
                depth += way * (sites[right.b + crossed].depth - sites[left.b + step].depth);
                best = std::min(best, rank(shift, gained, depth));
            }
        }
        move_boundary(left, right, std::get<3>(best));
    }

    // Two nearby gaps that leave a gene's frame and return to it become one, if few matches are lost.
    bool restore_frame(Anchor& left, const Anchor& middle, Anchor& right) const {
        const bool is_shifted = (diagonal(middle) - diagonal(left)) % 3 && (diagonal(right) - diagonal(left)) % 3 == 0;
        if (!is_shifted || sites[middle.b].phase < 0 || middle.length > NEAR || !is_unbroken(left, right)) return false;
        const int pairs = std::min(right.a - left.a, right.b - left.b) - left.length;
        int gain = 0;
        for (int step = 0; step < middle.length; ++step) gain -= matches(middle, step);
        for (int step = -pairs; step < 0; ++step) gain += matches(right, step);
        std::pair best{gain, 0};  // with so many of the pairs on the left
        for (int taken = 0; taken < pairs; ++taken) {
            gain += matches(left, left.length + taken) - matches(right, taken - pairs);
            best = std::max(best, {gain, taken + 1});
        }
        if (best.first < -FRAME_WORTH || pairs > 2 * NEAR) return false;
        right = {right.a - pairs, right.b - pairs, right.length + pairs};
        move_boundary(left, right, best.second);
        return true;
    }
};

}  // namespace betaalign
