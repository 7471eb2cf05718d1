// Forward-backward and posterior decoding of a profile HMM of a reference, one sequence to a SIMD lane.
#pragma once

#include <cmath>
#include <vector>

#include "random.hpp"
#include "simd.hpp"

namespace betaalign {

// What all sequences share. The flanks before the first column and after the last cost the same at any length.
struct Rules {
    int states, width;
    double extension, flank, fragment;
    float pull, spread;  // how strongly, and over how many columns, the warp draws a residue
};

// One sequence, its own profile, and where its results go. Slot 2j + 1 is column j; slot 2j lies before it.
struct WarpedQuery {
    int length;
    const uint8_t* codes;
    const float* centres;  // each residue's column under the warp
    const float* odds;     // states by columns
    const float* moves;    // three rows, by column: a gap opens in it, a gap goes on in it, an insertion follows it
    int32_t* slots;
    float* certainty;
    double* log_odds;
};

template <int L>
struct Doubles {
    typedef double Vector __attribute__((vector_size(8 * L), aligned(8), may_alias));
};

template <int L>
class ProfileHmm {
    using V = typename Doubles<L>::Vector;
    struct Cell {
        V match, insert, gap, odds;
    };  // the backward sweep leaves posteriors, and in `gap` the best sum
    struct Column {
        V open, stay, insert, next_match, next_insert;
    };
    struct Row {
        V scale, ready_to_end;
    };
    // Backward values pass this only where the forward value has underflowed.
    static constexpr double CEILING = 1e280;

    const Rules rules;
    const int width;
    const double jump;
    std::vector<Cell> cells;
    std::vector<Column> columns;
    std::vector<Row> rows;
    std::vector<float> neutral;
    const WarpedQuery* queries = nullptr;
    int count = 0, longest = 0;

    Cell* row(int i) { return &cells[size_t(i) * (width + 1)]; }

public:
    explicit ProfileHmm(const Rules& rules)
        : rules(rules), width(rules.width), jump(rules.fragment / width), columns(width + 1), neutral(width, 1.f) {}

    // Takes up to L queries, the longest first.
    void forward(const WarpedQuery* group, int size) {
        queries = group;
        count = size;
        longest = group[0].length;
        cells.resize(size_t(longest + 2) * (width + 1));
        rows.resize(longest + 2);
        load_moves();
        V total = V{} + 1;
        for (int i = 0; i <= longest; ++i) {
            rows[i].scale = 1 / total;
            load_odds(i);
            forward_row(i, total);
        }
        for (int lane = 0; lane < count; ++lane) {
            int length = queries[lane].length;
            double product = whole(lane),
                   sum = -2 * std::log1p(rules.flank * length);  // makes the flanks a distribution
            for (int i = 1; i <= length; ++i) {
                product /= rows[i].scale[lane];
                if (product > 1e100 || product < 1e-100) {
                    sum += std::log(product);
                    product = 1;
                }
            }
            *queries[lane].log_odds = sum + std::log(product);
        }
    }

    // Draws a path from the posterior. It must come before `decode`, which overwrites the forward values.
    void sample(int lane, Random& random, int32_t* slots) {
        auto takes = [&](double first, double second) { return random.uniform() * (first + second) < first; };
        int i = queries[lane].length, j = width;
        for (double toll = 1; i > 0 && takes(row(i)[width].insert[lane], toll * rows[i].ready_to_end[lane]);
             toll = rules.flank)
            slots[--i] = 2 * width;
        enum { MATCH, INSERT, GAP, READY } state = MATCH;
        double left = random.uniform() * rows[i].ready_to_end[lane];
        if ((left -= row(i)[width].gap[lane]) < 0)
            state = GAP;
        else if ((left -= row(i)[width].match[lane]) >= 0)
            while (j > 1 && (left -= jump * row(i)[j].match[lane]) >= 0) --j;
        while (i > 0 && j > 0) {
            const Column& column = columns[j];
            if (state == READY) {
                const Cell& cell = row(i)[j];
                bool matched =
                    takes(cell.match[lane] * (1 - column.insert[lane]), cell.insert[lane] * (1 - rules.extension));
                state = matched ? MATCH : INSERT;
            } else if (state == INSERT) {
                slots[--i] = 2 * j;
                if (takes(row(i)[j].match[lane] * column.insert[lane], row(i)[j].insert[lane] * rules.extension))
                    state = MATCH;
            } else if (state == GAP) {
                --j;
                if (takes(ready(i, j, lane) * column.open[lane], row(i)[j].gap[lane] * column.stay[lane]))
                    state = READY;
            } else {
                slots[--i] = 2 * --j + 1;
                double direct = ready(i, j, lane) * (1 - column.open[lane]),
                       gapped = row(i)[j].gap[lane] * (1 - column.stay[lane]);
                if (takes(jump * row(i)[0].insert[lane], direct + gapped)) break;
                state = takes(direct, gapped) ? READY : GAP;
            }
        }
        std::fill_n(slots, i, 0);
    }

    // Finds for each query the path with the most residues expected in their right slots.
    void decode() {
        std::fill_n(row(longest + 1), width + 1, Cell{});
        rows[longest + 1].scale = V{};
        for (Column& column : columns) column.next_match = column.next_insert = V{};
        for (int i = longest; i >= 1; --i) backward_row(i);
        for (int lane = 0; lane < count; ++lane) trace(lane);
    }

private:
    double whole(int lane) {
        int length = queries[lane].length;
        return row(length)[width].insert[lane] + rows[length].ready_to_end[lane];
    }

    double ready(int i, int j, int lane) {
        const Cell& cell = row(i)[j];
        if (j == 0) return cell.insert[lane];
        return cell.match[lane] * (1 - columns[j].insert[lane]) + cell.insert[lane] * (1 - rules.extension);
    }

    // Spare lanes repeat the first query.
    const WarpedQuery& query_in(int lane) const { return queries[lane < count ? lane : 0]; }

    void load_moves() {
        for (int lane = 0; lane < L; ++lane) {
            const float* moves = query_in(lane).moves;
            for (int j = 0; j < width; ++j) {
                columns[j + 1].open[lane] = moves[j];
                columns[j + 1].stay[lane] = moves[width + j];
                columns[j + 1].insert[lane] = moves[2 * width + j];
            }
        }
    }

    // An ambiguous residue is as likely in one column as in another.
    void load_odds(int i) {
        const float* odds[L];
        V centre{};
        for (int lane = 0; lane < L; ++lane) {
            const WarpedQuery& query = query_in(lane);
            bool inside = i > 0 && i <= query.length;
            odds[lane] = inside && query.codes[i - 1] < rules.states ? query.odds + size_t(query.codes[i - 1]) * width
                                                                     : neutral.data();
            centre[lane] = inside ? query.centres[i - 1] : 0;
        }
        Cell* here = row(i);
        for (int j = 0; j < width; ++j) {
            V value, distance = (centre - double(j)) * double(1 / rules.spread);
            for (int lane = 0; lane < L; ++lane) value[lane] = odds[lane][j];
            here[j + 1].odds = value * rows[i].scale * (1 + double(rules.pull) / (1 + distance * distance));
        }
    }

    void forward_row(int i, V& total) {
        Cell* here = row(i);
        if (i == 0) {
            V gap = columns[1].open;
            here[0] = {V{}, V{} + 1, V{}, V{}};
            for (int j = 1; j <= width; ++j) here[j] = {V{}, V{}, gap = j > 1 ? gap * columns[j].stay : gap, V{}};
            rows[0].ready_to_end = gap;
            return;
        }
        const Cell* above = row(i - 1);
        const V scale = rows[i].scale, entering = above[0].insert * jump;
        const double closing = 1 - rules.extension;
        here[0] = {V{}, above[0].insert * scale * (i == 1 ? rules.flank : 1), V{}, V{}};
        V ready = here[0].insert, ready_above = above[0].insert, gap{}, matches{}, inserts = ready;
        for (int j = 1; j <= width; ++j) {
            const Column& column = columns[j];
            V match =
                here[j].odds * (ready_above * (1 - column.open) + above[j - 1].gap * (1 - column.stay) + entering);
            V insert = scale * (j < width ? above[j].match * column.insert + above[j].insert * rules.extension
                                          : above[j].insert + rows[i - 1].ready_to_end * rules.flank);
            gap = gap * column.stay + ready * column.open;
            ready = match * (1 - column.insert) + insert * closing;
            ready_above = above[j].match * (1 - column.insert) + above[j].insert * closing;
            here[j].match = match;
            here[j].insert = insert;
            here[j].gap = gap;
            matches += match;
            inserts += insert;
        }
        rows[i].ready_to_end = here[width].match + gap + matches * jump;
        total = matches + inserts;
    }

    void backward_row(int i) {
        Cell *here = row(i), *below = row(i + 1);
        const V scale = rows[i + 1].scale;
        V seed{};
        for (int lane = 0; lane < count; ++lane)
            if (queries[lane].length == i) seed[lane] = 1 / whole(lane);
        const V onward = columns[width].next_insert * scale, ending = seed + onward * rules.flank;
        V gap = ending, entered{}, match = ending * (1 + jump), insert = seed + onward, best{}, diagonal{};
        for (int j = width;; --j) {
            Column& column = columns[j];
            V emitting = below[j].odds * column.next_match;
            column.next_match = match = match < CEILING ? match : CEILING;
            column.next_insert = insert = insert < CEILING ? insert : CEILING;
            here[j].match *= match;
            here[j].insert *= insert;
            V staying = below[j].gap + here[j].insert;
            best = best > diagonal ? best : diagonal;
            here[j].gap = best = best > staying ? best : staying;
            if (j == 0) break;
            diagonal = below[j].gap + here[j].match;

            const Column& before = columns[j - 1];
            V ready = emitting * (1 - column.open) + gap * column.open, inserting = before.next_insert * scale;
            gap = gap * column.stay + emitting * (1 - column.stay);
            entered += emitting;
            match = ready * (1 - before.insert) + inserting * before.insert + ending * jump;
            insert = j > 1 ? ready * (1 - rules.extension) + inserting * rules.extension
                           : ready + inserting + entered * jump;
        }
    }

    void trace(int lane) {
        const WarpedQuery& query = queries[lane];
        for (int i = 1, j = 0; i <= query.length;) {
            const Cell *here = row(i), *below = row(i + 1);
            double inserted = below[j].gap[lane] + here[j].insert[lane];
            double matched = j < width ? below[j + 1].gap[lane] + here[j + 1].match[lane] : -1;
            if (j < width && here[j + 1].gap[lane] > greater(inserted, matched)) {
                ++j;
                continue;
            }
            bool match = j < width && matched >= inserted;
            query.slots[i - 1] = 2 * j + match;
            j += match;
            query.certainty[i++ - 1] = lesser(1., match ? here[j].match[lane] : here[j].insert[lane]);
        }
    }
};

}  // namespace betaalign
