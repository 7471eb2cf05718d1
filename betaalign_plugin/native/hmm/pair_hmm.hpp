// Forward-backward of a pair HMM, one anti-diagonal at a time.
//
// A path is a series of matches and whole gaps. A match weighs its odds; a gap of some kind and length weighs
// weight[kind] * extension[kind] ^ (length - 1). That reads the same in both directions, so the backward pass is
// the forward pass over the reversed sequences. Each cell has its own binary exponent, so nothing can underflow.
#pragma once

#include <cmath>
#include <vector>

#include "hmm/corridor.hpp"
#include "hmm/row.hpp"
#include "simd.hpp"

namespace betaalign {

constexpr float EXTENSION[GAP_KINDS] = {0.38f, 0.9f, 0.993f};

// The steps out of a cell: a match, a gap that takes letters of a alone, a gap that takes letters of b alone.
constexpr int MATCH = 0, ONLY_A = 1, ONLY_B = ONLY_A + GAP_KINDS, STEPS = ONLY_B + GAP_KINDS;

struct PairModel {
    const float* odds;  // codes by codes, of which the first are the states
    int codes, states;
    const float* weight;            // one per kind, then that of a huge gap before or after a whole sequence
    const int* partners = nullptr;  // in training: the only match of each letter of a, which is all but forced

    static constexpr float INSISTENCE = 1e5f;
    static constexpr float AT_A_BREAK = 0.05f;  // the weight of a huge gap over letters that are missing

    // A path may close a gap and open another, so where that is cheap, going on must cost more. Otherwise a gap would
    // gain by its length.
    float huge_extension(const Row& row, int cursor) const {
        return EXTENSION[HUGE_GAP] - (row.has_break(cursor) ? AT_A_BREAK : 0);
    }

    // Of a gap in a row, at a cursor.
    float gap_weight(const Row& row, int kind, int cursor) const {
        if (row.has_break(cursor)) return kind == HUGE_GAP ? AT_A_BREAK : 1e-9f;
        bool at_an_end = kind == HUGE_GAP && (cursor == 0 || cursor == row.length());
        return weight[at_an_end ? GAP_KINDS : kind] * row.gap_factor(kind, cursor);
    }
};

// The cells with cursor_a + cursor_b == sum. Entry k is the cell with cursor_a == top - k.
struct Diagonal {
    int sum, top, size;
    const float* boundary;      // posterior of a path's step ending, and the next beginning, at the cell
    const float* visit;         // the same, plus that of a huge gap passing through it
    const float* share[STEPS];  // posterior of each next step, given a boundary
};

class PairHmm {
public:
    // Calls visitor(diagonal, lanes) from the last diagonal to the first. Returns the log of all paths' weight.
    template <class Visitor>
    double run(const Row& a, const Row& b, const PairModel& model, Visitor visitor) {
        double log_total = 0;
        Corridor corridor(a.codes, b.codes, {model.odds, model.codes, model.states}, guided_anchors(a, b));
        vectorised([&](auto lanes) { log_total = both_passes(a, b, model, corridor, visitor, lanes); });
        return log_total;
    }

private:
    static constexpr int32_t NO_PATH = -(1 << 29);
    enum Plane { TOTAL, OPEN = ONLY_A, PLANES = STEPS };  // OPEN + k: paths whose gap of that step may go on

    int length_a = 0, length_b = 0, stride = 0, stride_b = 0, embedded = 0;
    bool turned = false;
    std::vector<float> of_a, of_b;  // states, then embeddings, by letters; their dot products give a match's odds
    // Kinds by the other row's cursors: the weight of taking letters of this one. A huge gap's extension follows.
    std::vector<float> gaps_a, gaps_b;
    std::vector<float> boundaries;  // by the cursors of b
    std::vector<float> table, rolling, shares, odds, boundary, visit;
    std::vector<long> table_rows;
    std::vector<int32_t> rolling_exponent;
    std::vector<float> forward_total, forward_in_a, forward_in_b;
    std::vector<int32_t> forward_exponent;

    template <class Visitor, int L>
    double both_passes(const Row& a, const Row& b, const PairModel& model, const Corridor& corridor, Visitor& visitor,
                       Lanes<L> lanes) {
        prepare(a, b, model, corridor.cells + 2 * MAX_LANES);
        if (embedded) tabulate(corridor, model.states, lanes);
        size_t place = MAX_LANES;
        sweep(corridor, model, lanes,
              [&](int, int low, int size, const float* total, const int32_t* exponent, int offset_b) {
                  const float *in_a = share(ONLY_A + HUGE_GAP), *in_b = share(ONLY_B + HUGE_GAP);
                  const float *weight_a = &gaps_a[HUGE_GAP * stride_b + offset_b],
                              *weight_b = &gaps_b[HUGE_GAP * stride + low];
                  float *kept_total = &forward_total[place], *kept_a = &forward_in_a[place],
                        *kept_b = &forward_in_b[place];
                  int32_t* kept_exponent = &forward_exponent[place];
#pragma omp simd simdlen(L)
                  for (long k = 0; k < whole_vectors<L>(size); ++k) {
                      kept_total[k] = total[k];
                      kept_exponent[k] = exponent[k];
                      kept_a[k] = in_a[k] * EXTENSION[HUGE_GAP] / weight_a[k];
                      kept_b[k] = in_b[k] * EXTENSION[HUGE_GAP] / weight_b[k];
                  }
                  place += size;
              });
        const float all_paths = forward_total[place - 1], per_path = 1 / all_paths;
        const int32_t all_exponent = forward_exponent[place - 1];
        const int last = length_a + length_b;
        sweep(reversed(corridor), model, lanes,
              [&](int sum, int low, int size, const float* total, const int32_t* exponent, int) {
                  const float *in_a = share(ONLY_A + HUGE_GAP), *in_b = share(ONLY_B + HUGE_GAP);
                  const float *kept_total = &forward_total[place - 1], *kept_a = &forward_in_a[place - 1],
                              *kept_b = &forward_in_b[place - 1];
                  const int32_t* kept_exponent = &forward_exponent[place - 1];
                  float *at_boundary = boundary.data(), *visited = visit.data();
#pragma omp simd simdlen(L)
                  for (long k = 0; k < whole_vectors<L>(size); ++k) {
                      float scale = power_of_two(lesser(kept_exponent[-k] + exponent[k] - all_exponent, 4));
                      float mass = kept_total[-k] * total[k] * per_path * scale;
                      at_boundary[k] = mass;
                      visited[k] = mass * (1 + kept_a[-k] * in_a[k] + kept_b[-k] * in_b[k]);
                  }
                  place -= size;
                  Diagonal diagonal{last - sum, length_a - low, size, at_boundary, visited, {}};
                  for (int step = 0; step < STEPS; ++step) diagonal.share[step] = share(step);
                  visitor(diagonal, lanes);
              });
        return std::log(double(all_paths)) + all_exponent * std::log(2.0);
    }

    // Along a diagonal the cursor in a rises, so b is held reversed. Both have a blank for the cursor at the start.
    void prepare(const Row& a, const Row& b, const PairModel& model, size_t cells) {
        const int states = model.states;
        length_a = a.length(), length_b = b.length(), stride = length_a + 2 * MAX_LANES,
        stride_b = length_b + 2 * MAX_LANES;
        embedded = greater(a.channels() - EMBEDDING, 0);
        of_a.assign(size_t(states + embedded) * stride, 0.f), of_b.assign(size_t(states + embedded) * stride_b, 0.f);
        for (int i = 0; i < length_a; ++i) {
            float *letter = &of_a[i + 1], factor = a.match_factor(i);
            for (int state = 0; state < states; ++state)
                letter[size_t(state) * stride] = factor * a.profile[size_t(i) * states + state];
            for (int k = 0; k < embedded; ++k) letter[size_t(states + k) * stride] = a.context_of(i)[EMBEDDING + k];
        }
        for (int j = 0; j < length_b; ++j) {
            float *letter = &of_b[length_b - 1 - j], factor = b.match_factor(j);
            for (int own = 0; own < states; ++own)
                if (float share = factor * b.profile[size_t(j) * states + own]; share > 0)
                    for (int state = 0; state < states; ++state)
                        letter[size_t(state) * stride_b] += share * model.odds[state * model.codes + own];
            for (int k = 0; k < embedded; ++k) letter[size_t(states + k) * stride_b] = b.context_of(j)[EMBEDDING + k];
        }
        for (auto* row : {&odds, &boundary, &visit}) row->resize(stride);
        shares.resize(STEPS * stride);
        if (cells > forward_exponent.size()) {
            for (auto* table : {&forward_total, &forward_in_a, &forward_in_b}) *table = std::vector<float>(cells);
            forward_exponent = std::vector<int32_t>(cells);
        }
        gaps_a.assign((GAP_KINDS + 1) * stride_b, 1.f), gaps_b.assign((GAP_KINDS + 1) * stride, 1.f);
        for (int j = 0; j <= length_b; ++j) gaps_a[GAP_KINDS * stride_b + length_b - j] = model.huge_extension(b, j);
        for (int i = 0; i <= length_a; ++i) gaps_b[GAP_KINDS * stride + i] = model.huge_extension(a, i);
        for (int kind = 0; kind < GAP_KINDS; ++kind) {
            for (int j = 0; j <= length_b; ++j) gaps_a[kind * stride_b + length_b - j] = model.gap_weight(b, kind, j);
            for (int i = 0; i <= length_a; ++i) gaps_b[kind * stride + i] = model.gap_weight(a, kind, i);
        }
        boundaries.assign(stride_b, 1.f);
        for (int j = 0; j < int(b.habits.size()); ++j) boundaries[length_b - j] = b.habits[j].boundary;
        turned = false;
    }

    // Turns both sequences round, and returns their corridor from the other end.
    Corridor reversed(Corridor corridor) {
        for (auto row = of_a.begin(); row != of_a.end(); row += stride) std::reverse(row + 1, row + 1 + length_a);
        for (auto row = of_b.begin(); row != of_b.end(); row += stride_b) std::reverse(row, row + length_b);
        for (auto row = gaps_a.begin(); row != gaps_a.end(); row += stride_b) std::reverse(row, row + length_b + 1);
        for (auto row = gaps_b.begin(); row != gaps_b.end(); row += stride) std::reverse(row, row + length_a + 1);
        std::reverse(boundaries.begin(), boundaries.begin() + length_b + 1);
        turned = true;
        std::swap(corridor.low, corridor.high);
        for (auto* bounds : {&corridor.low, &corridor.high}) {
            std::reverse(bounds->begin(), bounds->end());
            for (int& bound : *bounds) bound = length_a - bound;
        }
        return corridor;
    }

    float* share(int step) { return &shares[step * stride]; }
    float* plane(int sum, int which) { return &rolling[((sum + 3) % 3 * PLANES + which) * stride + 1]; }
    int32_t* exponents(int sum) { return &rolling_exponent[(sum + 3) % 3 * stride + 1]; }

    // The forward recursion.
    template <int L, class Done>
    void sweep(const Corridor& corridor, const PairModel& model, Lanes<L> lanes, Done done) {
        rolling.assign(3 * PLANES * stride, 0.f);
        rolling_exponent.assign(3 * stride, NO_PATH);
        // The empty path enters the first cell as a match of weight one.
        plane(-2, TOTAL)[-1] = 1;
        exponents(-2)[-1] = 0;
        for (int sum = 0; sum <= length_a + length_b; ++sum) {
            int low = corridor.low[sum], size = corridor.high[sum] - low + 1, offset_b = length_b - sum + low;
            if (embedded)
                look_up(low, size, offset_b);
            else
                multiply_profiles(low, size, offset_b, model.states, lanes);
            if (model.partners) insist(sum, low, size, model.partners);
            if (sum == 0) odds[0] = 1;
            advance(sum, low, size, offset_b, lanes);
            for (int outside : {low - 1, low + size}) {
                exponents(sum)[outside] = NO_PATH;
                for (int which = 0; which < PLANES; ++which) plane(sum, which)[outside] = 0;
            }
            done(sum, low, size, plane(sum, TOTAL) + low, exponents(sum) + low, offset_b);
        }
    }

    template <int L>
    void multiply_profiles(int low, int size, int offset_b, int states, Lanes<L>) {
        using Vector = typename Floats<L>::Vector;
        for (int block = 0; block < size; block += L) {
            const float *a = &of_a[low + block], *b = &of_b[offset_b + block];
            Vector sums[4] = {};
            for (int state = 0; state < states; state += 4)
                for (int k = 0; k < 4; ++k, a += stride, b += stride_b)
                    sums[k] += *(const Vector*)a * *(const Vector*)b;
            *(Vector*)&odds[block] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        }
    }

    // With embeddings the dot products are most of the work, so they are taken once, and for four letters at a time.
    // Letters i and j have the entry table_rows[i + 1] + length_b - j, if they are in the corridor or next to it.
    template <int L>
    void tabulate(const Corridor& corridor, int states, Lanes<L>) {
        using Vector = typename Floats<L>::Vector;
        table.clear();
        table_rows.assign(length_a + 5, 0);
        int earliest = 0, latest = 0;  // the diagonals between which the corridor has these letters of a
        for (int first = 1; first <= length_a; first += 4) {
            const int last = lesser(first + 3, length_a);
            while (corridor.high[earliest] < first - 1) ++earliest;
            while (latest < length_a + length_b && corridor.low[latest + 1] <= last) ++latest;
            const int start = greater(length_b - (latest - last) - 1, 0) / L * L;
            const int stop = lesser(length_b - (earliest - first + 1) + 1, length_b);
            const size_t size = whole_vectors<L>(stop - start) + 2;
            for (int i = 0; i < 4; ++i) table_rows[first + i] = long(table.size() + i * size) - start;
            table.resize(table.size() + 4 * size);
            for (int block = start; block < stop; block += L) {
                Vector sums[2][4] = {};
                for (int part : {0, 1})
                    for (int k = part ? states : 0; k < states + part * embedded; ++k)
                        for (int i = 0; i < 4; ++i)
                            sums[part][i] += of_a[size_t(k) * stride + first + i] *
                                             *(const Vector*)&of_b[size_t(k) * stride_b + block];
                float letters[4 * L], likeness[4 * L];
                std::memcpy(letters, sums[0], sizeof letters), std::memcpy(likeness, sums[1], sizeof likeness);
#pragma omp simd simdlen(L)
                for (int k = 0; k < 4 * L; ++k) letters[k] *= fast_exp(lesser(greater(likeness[k], -20.f), 20.f));
                for (int i = 0; i < 4; ++i)
                    std::memcpy(&table[table_rows[first + i] + block + 1], letters + i * L, sizeof(Vector));
            }
        }
        // No path matches at the cursors before the first letters, so any entries will do there.
        table_rows[0] = table_rows[1];
        table_rows[length_a + 1] = table_rows[length_a];
    }

    void look_up(int low, int size, int offset_b) {
        const float* entries = table.data();
        const long* rows = &table_rows[turned ? length_a + 1 - low : low];
        if (turned)
            for (int k = 0; k < size; ++k) odds[k] = entries[rows[-k] + length_b - offset_b - k];
        else
            for (int k = 0; k < size; ++k) odds[k] = entries[rows[k] + offset_b + 1 + k];
    }

    void insist(int sum, int low, int size, const int* partners) {
        for (int k = 0; k < size; ++k) {
            int i = low + k - 1, j = sum - i - 2;
            bool wanted =
                i >= 0 && j >= 0 && (turned ? partners[length_a - 1 - i] == length_b - 1 - j : partners[i] == j);
            odds[k] *= wanted ? PairModel::INSISTENCE : 0;
        }
    }

    template <int L>
    void advance(int sum, int low, int size, int offset_b, Lanes<L>) {
        const long s = stride, t = stride_b;
        const float *older = plane(sum - 2, TOTAL) + low, *old = plane(sum - 1, TOTAL) + low, *match_odds = odds.data();
        const int32_t *older_exponent = exponents(sum - 2) + low, *old_exponent = exponents(sum - 1) + low;
        const float *weight_a = &gaps_a[offset_b], *weight_b = &gaps_b[low], *at_b = &boundaries[offset_b];
        float *fresh = plane(sum, TOTAL) + low, *part = shares.data();
        int32_t* fresh_exponent = exponents(sum) + low;
#pragma omp simd simdlen(L)
        for (long k = 0; k < whole_vectors<L>(size); ++k) {
            int32_t exponent = greater(older_exponent[k - 1], greater(old_exponent[k - 1], old_exponent[k]));
            float scale_a = power_of_two(old_exponent[k - 1] - exponent),
                  scale_b = power_of_two(old_exponent[k] - exponent);
            float match = older[k - 1] * match_odds[k] * power_of_two(older_exponent[k - 1] - exponent);
            float short_a = old[1 * s + k - 1] * scale_a, short_b = old[4 * s + k] * scale_b;
            float long_a = old[2 * s + k - 1] * scale_a, long_b = old[5 * s + k] * scale_b;
            float far_a = old[3 * s + k - 1] * scale_a, far_b = old[6 * s + k] * scale_b;
            float by_short_a = weight_a[k] * short_a, by_short_b = weight_b[k] * at_b[k] * short_b;
            float by_long_a = weight_a[t + k] * long_a, by_long_b = weight_b[s + k] * at_b[k] * long_b;
            float by_far_a = weight_a[2 * t + k] * far_a, by_far_b = weight_b[2 * s + k] * far_b;
            float total =
                greater(match + (by_short_a + by_short_b) + (by_long_a + by_long_b) + (by_far_a + by_far_b), 1e-30f);
            float inverse = 1 / total;
            part[k] = match * inverse;
            part[1 * s + k] = by_short_a * inverse;
            part[2 * s + k] = by_long_a * inverse;
            part[3 * s + k] = by_far_a * inverse;
            part[4 * s + k] = by_short_b * inverse;
            part[5 * s + k] = by_long_b * inverse;
            part[6 * s + k] = by_far_b * inverse;
            int32_t shift = (bits_of(total) >> 23) - 127;
            float scale = power_of_two(-shift);
            fresh_exponent[k] = exponent + shift;
            fresh[k] = total * scale;
            fresh[1 * s + k] = (total + EXTENSION[SHORT_GAP] * short_a) * scale;
            fresh[2 * s + k] = (total + EXTENSION[LONG_GAP] * long_a) * scale;
            fresh[3 * s + k] = (total + weight_a[3 * t + k] * far_a) * scale;
            fresh[4 * s + k] = (total * at_b[k] + EXTENSION[SHORT_GAP] * short_b) * scale;
            fresh[5 * s + k] = (total * at_b[k] + EXTENSION[LONG_GAP] * long_b) * scale;
            fresh[6 * s + k] = (total + weight_b[3 * s + k] * far_b) * scale;
        }
    }
};

// The entries from first to last hold every value above a floor; none does if first > last.
struct Span {
    int first, last;
};

template <int L>
Span span_above(const float* values, int size, float floor, Lanes<L>) {
    int first = size, last = -1;
    for (int block = 0; block < size; block += L) {
        int found = 0;
#pragma omp simd reduction(| : found)
        for (int k = block; k < block + L; ++k) found |= (values[k] > floor) & (k < size);
        if (found) first = lesser(first, block), last = lesser(block + L, size) - 1;
    }
    while (first <= last && !(values[first] > floor)) ++first;
    while (first <= last && !(values[last] > floor)) --last;
    return {first, last};
}

// Adds a pair's expected matches (codes by codes) and gaps (by kind, then huge ones at an end) to the counts.
inline double count_events(PairHmm& hmm, const Row& a, const Row& b, const PairModel& model, float* matches,
                           float* gaps) {
    const int length_a = a.length(), length_b = b.length();
    return hmm.run(a, b, model, [&](const Diagonal& diagonal, auto lanes) {
        Span span = span_above(diagonal.boundary, diagonal.size, 1e-3f, lanes);
        for (int k = span.first; k <= span.last; ++k) {
            int i = diagonal.top - k, j = diagonal.sum - i;
            auto mass = [&](int step) { return diagonal.boundary[k] * diagonal.share[step][k]; };
            if (i < length_a && j < length_b) matches[a.codes[i] * model.codes + b.codes[j]] += mass(MATCH);
            for (int kind : {SHORT_GAP, LONG_GAP}) gaps[kind] += mass(ONLY_A + kind) + mass(ONLY_B + kind);
            gaps[j == 0 || j == length_b ? GAP_KINDS : HUGE_GAP] += mass(ONLY_A + HUGE_GAP);
            gaps[i == 0 || i == length_a ? GAP_KINDS : HUGE_GAP] += mass(ONLY_B + HUGE_GAP);
        }
    });
}

}  // namespace betaalign
