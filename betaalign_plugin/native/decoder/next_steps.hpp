// What a pair of rows would do next, for the cursors near its likely paths, in eight bytes a cell.
#pragma once

#include <array>

#include "hmm/pair_hmm.hpp"

namespace betaalign {

class NextSteps {
public:
    struct Cell {
        std::array<float, STEPS> share;
        float visit;
        int distance;  // from the cursors to the nearest cell that was kept
    };

    NextSteps() = default;
    NextSteps(int diagonals, int max_width, float floor) : slices(diagonals), max_width(max_width), floor(floor) {
        cells.reserve(size_t(diagonals) * USUAL_WIDTH);
    }

    template <int L>
    void keep(const Diagonal& diagonal, Lanes<L> lanes) {
        // A match skips a diagonal, so the cells that were likely on the one before count too.
        Span own = span_above(diagonal.visit, diagonal.size, floor, lanes);
        Span before{likely.first - 1 - diagonal.first, likely.last - diagonal.first};
        if (own.first <= own.last) likely = {diagonal.first + own.first, diagonal.first + own.last};
        if (cells.empty()) before = {0, 0};
        int first = std::clamp(lesser(own.first, before.first) - MARGIN, 0, diagonal.size - 1);
        int last = std::clamp(greater(own.last, before.last) + MARGIN, first, diagonal.size - 1);
        while (last - first >= max_width) {
            if (diagonal.visit[first] < diagonal.visit[last])
                ++first;
            else
                --last;
        }
        const int size = last - first + 1, start = cells.size();
        slices[diagonal.sum] = {start, diagonal.first + first, size};
        cells.resize(start + size + L);
        Packed* packed = &cells[start];
        const float *s0 = diagonal.share[0] + first, *visit = diagonal.visit + first;
        const long s = diagonal.share[1] - diagonal.share[0];
#pragma omp simd simdlen(L)
        for (long k = 0; k < whole_vectors<L>(size); ++k) {
            packed[k].low = pack(s0[k], s0[s + k], s0[2 * s + k], s0[3 * s + k]);
            packed[k].high = pack(s0[4 * s + k], s0[5 * s + k], s0[6 * s + k], visit[k]);
        }
        cells.resize(start + size);
    }

    Cell at(int cursor_a, int cursor_b) const {
        const Slice& slice = slices[cursor_a + cursor_b];
        int wanted = cursor_a - slice.first, nearest = std::clamp(wanted, 0, slice.size - 1);
        auto [low, high] = cells[slice.start + nearest];
        return {{unpack(low), unpack(low >> 8), unpack(low >> 16), unpack(low >> 24), unpack(high), unpack(high >> 8),
                 unpack(high >> 16)},
                unpack(high >> 24),
                std::abs(wanted - nearest)};
    }

private:
    static constexpr int MARGIN = 5, USUAL_WIDTH = 20;
    struct Packed {
        uint32_t low, high;
    };
    struct Slice {
        int start, first, size;
    };

    std::vector<Slice> slices;
    AlignedVector<Packed> cells;
    int max_width = 0;
    float floor = 0;
    Span likely{0, 0};  // cursors in a

    // A probability in one byte: five bits of exponent and three of mantissa, counted down from 1.
    static uint32_t byte_of(float value) {
        return lesser(greater((0x3f880000 - (bits_of(value) & 0x7fffffff)) >> 20, 0), 255);
    }
    static uint32_t pack(float a, float b, float c, float d) {
        return byte_of(a) | byte_of(b) << 8 | byte_of(c) << 16 | byte_of(d) << 24;
    }
    static float unpack(uint32_t bytes) { return float_of(0x3f800000 - ((bytes & 255) << 20)); }
};

}  // namespace betaalign
