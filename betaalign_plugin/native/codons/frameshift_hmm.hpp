// A gene's bases against the codons of a relative: a pair HMM with frameshifts, as in GeneWise (Birney et al. 2004).
#pragma once

#include <array>
#include <tuple>
#include <utility>

#include "hmm/band.hpp"
#include "simd.hpp"

namespace betaalign {

constexpr int UNKNOWN_BASE = 4, BASE_CODES = 5, CODON_CODES = BASE_CODES * BASE_CODES * BASE_CODES;

// A gene that is not yet read as codons. Its arrays have an entry for each cursor, from 0 to its length.
struct Gene {
    Sequence bases;
    const double* starts;   // the log weight of the bases before the cursor, if the alignment starts there
    const double* ends;     // that of the bases after it, if it ends there
    const double* weights;  // of the codon that ends there: low for a stop
};

struct FrameshiftScoring {
    const double* odds;  // the gene's codon by the relative's
    double frameshift;   // the weight of a codon that lacks bases, or of one or two bases too many
    double gap_open, gap_extend;
    double overhang;  // of leaving out an end of the relative
    double beam;      // in nats: cells so far below the best of their row are dropped (X-drop)
};

// Posterior expectations, which are added to.
struct PhaseCounts {
    double* aligned;  // bases by phases
    double* flanks;   // the same for bases beyond the alignment, which go on in its frame
    double* pairs;    // the gene's codon by the relative's
};

class FrameshiftHmm {
public:
    FrameshiftHmm(const Gene& gene, const Sequence& relative, const FrameshiftScoring& scoring)
        : gene(gene), scoring(scoring), length(gene.bases.size()), width(relative.size() / 3), rows(length + 1) {
        codons.push_back(0);
        for (int j = 0; j < width; ++j) codons.push_back(code_of(&relative[3 * j], STEPS[0]));
        profile.assign((CODON_CODES + 1) * (width + 1), 1);
        for (int code = 0; code < CODON_CODES; ++code)
            for (int j = 1; j <= width; ++j)
                profile[code * (width + 1) + j] = scoring.odds[code * CODON_CODES + codons[j]];
        bound_rows(relative);
    }

    // The forward algorithm. Returns the log weight of all paths.
    double forward() {
        std::vector<double> matched(width + 1), inserted(width + 1);
        vectorised([&](auto) {
            for (int i = 0; i <= length; ++i) fill_row(i, matched.data(), inserted.data());
        });
        double best = NEVER, sum = 0;
        for (int i = 0; i <= length; ++i) best = std::max(best, rows[i].scale + gene.ends[i]);
        for (int i = 0; i <= length; ++i) {
            const Row& row = rows[i];
            if (row.scale + gene.ends[i] < best - scoring.beam) continue;
            double ending = 0;
            for (int j = row.low; j < row.high; ++j) ending += all[row.offset + j] * relative_end(j, width);
            sum += ending * std::exp(row.scale + gene.ends[i] - best);
        }
        return total = best + std::log(sum);
    }

    // The backward algorithm, through the cells that hold some of the posterior.
    void count(const PhaseCounts& counts) const {
        std::array<Backward, 4> ring;
        ring.fill({std::vector<double>(width + 1), std::vector<double>(width + 1)});
        std::vector<double> started(length + 1), ended(length + 1);
        for (int i = length; i >= 0; --i) {
            const Row& row = rows[i];
            Backward& here = ring[i % 4];
            const double start = std::exp(gene.starts[i] - row.scale), end = std::exp(row.scale + gene.ends[i] - total);
            double deleted = 0;
            for (int j = row.high - 1; j >= row.low; --j) {
                const double ending = end * relative_end(j, width), any = std::exchange(here.all[j], 0) + ending;
                const double matched = any + scoring.gap_open * deleted;
                const double inserted = any + std::exchange(here.inserted[j], 0);
                deleted = any + scoring.gap_extend * deleted;
                if ((matched + inserted) * all[row.offset + j] < NEGLIGIBLE) continue;
                ended[i] += ending * all[row.offset + j];
                started[i] += matched * start * relative_end(j, 0);
                step_back({i, j, matched, inserted}, ring, counts);
            }
        }
        count_flanks(started, ended, counts.flanks);
    }

private:
    static constexpr double NEVER = -1e30, NEGLIGIBLE = 1e-5, ONE_SHORT = 0.15;

    // A way to read the next bases.
    struct Step {
        int bases, codons;  // how many it takes of the gene, and of the relative
        std::array<int, 3> phases;
        double share;  // of the weight of a frameshift
    };
    static constexpr Step STEPS[] = {
        {3, 1, {0, 1, 2}, 0}, {2, 1, {0, 1}, 0.2}, {2, 1, {0, 2}, 0.2}, {2, 1, {1, 2}, 0.2},
        {1, 1, {0}, 0.1},     {1, 1, {2}, 0.1},    {1, 0, {0}, 1},      {2, 0, {0, 1}, 0.5},
    };

    // The cells with one cursor in the gene.
    struct Row {
        int low = 0, high = 0;          // the cursors in the relative that were kept; at first, those of the band
        long offset = 0;                // of its cursor 0 among the stored cells
        double scale = NEVER;           // the log of the unit of its cells
        std::array<double, 4> units{};  // those of the rows so many bases back, in its own
    };
    struct Backward {
        std::vector<double> all, inserted;
    };
    struct Cell {
        int i, j;
        double matched, inserted;  // backward values
    };

    const Gene& gene;
    FrameshiftScoring scoring;
    int length, width;
    std::vector<Row> rows;
    std::vector<int> codons;             // the relative's, from 1
    std::vector<double> profile;         // codon codes by the relative's codons; then a row of ones
    std::vector<double> all, insertion;  // forward values: of all paths to a cell, and of those in an insertion
    double least_share = std::exp(-scoring.beam), total = NEVER;

    static int code_of(const uint8_t* bases, const Step& step) {
        int codon[] = {UNKNOWN_BASE, UNKNOWN_BASE, UNKNOWN_BASE};
        for (int base = 0; base < step.bases; ++base) codon[step.phases[base]] = bases[base];
        return (codon[0] * BASE_CODES + codon[1]) * BASE_CODES + codon[2];
    }

    int code_before(int i, const Step& step) const {
        return step.codons ? code_of(&gene.bases[i - step.bases], step) : CODON_CODES;
    }

    double weight_before(int i, const Step& step) const {
        return rows[i].units[step.bases] * (step.bases == 3 ? gene.weights[i] : step.share * scoring.frameshift);
    }

    // A partial codon at the gene's end is not aligned, so the relative's last codon is cheap to leave out.
    double relative_end(int j, int end) const {
        return j == end ? 1 : std::abs(j - end) == 1 ? ONE_SHORT : scoring.overhang;
    }

    void bound_rows(const Sequence& relative) {
        constexpr float MATCH = 2.6, MISMATCH = 0.45;
        std::array<float, BASE_CODES * BASE_CODES> odds;
        for (int a = 0; a < BASE_CODES; ++a)
            for (int b = 0; b < BASE_CODES; ++b)
                odds[a * BASE_CODES + b] = std::max(a, b) == UNKNOWN_BASE ? 1 : a == b ? MATCH : MISMATCH;
        const Band band(gene.bases, relative, {odds.data(), BASE_CODES, UNKNOWN_BASE});
        const int sums = band.low.size();
        for (int i = 0, first = 0, last = 0; i <= length; ++i) {
            while (band.high[first] < i) ++first;
            while (last + 1 < sums && band.low[last + 1] <= i) ++last;
            rows[i].low = std::max((first - i) / 3 - 1, 0);
            rows[i].high = std::min((last - i) / 3 + 1, width) + 1;
        }
    }

    void fill_row(int i, double* __restrict matched, double* __restrict inserted) {
        Row& row = rows[i];
        const int reach = std::min(i, 3), limit = row.high;
        int low = width + 1, high = 0;
        row.scale = gene.starts[i];
        for (int back = 1; back <= reach; ++back) {
            row.scale = std::max(row.scale, rows[i - back].scale);
            low = std::min(low, rows[i - back].low);
            high = std::max(high, rows[i - back].high + 1);
        }
        for (int back = 1; back <= reach; ++back) row.units[back] = std::exp(rows[i - back].scale - row.scale);
        const bool may_start = gene.starts[i] >= row.scale - scoring.beam;
        const double start = may_start ? std::exp(gene.starts[i] - row.scale) : 0;
        low = may_start ? row.low : std::clamp(low, row.low, limit - 1);
        high = may_start ? limit : std::clamp(high, low + 1, limit);
        for (int j = low; j < high; ++j) {
            matched[j] = start * relative_end(j, 0);
            inserted[j] = 0;
        }
        for (const Step& step : STEPS) {
            if (step.bases > i) continue;
            const Row& source = rows[i - step.bases];
            const double* odds = &profile[code_before(i, step) * (width + 1)];
            const double weight = weight_before(i, step);
            const long offset = source.offset - step.codons;
            const int stop = std::min(high, source.high + step.codons);
            for (int j = std::max(low, source.low + step.codons); j < stop; ++j)
                matched[j] += weight * odds[j] * all[offset + j];
        }
        if (i >= 3) {
            const Row& source = rows[i - 3];
            const double weight = weight_before(i, STEPS[0]);
            const double open = weight * scoring.gap_open, extend = weight * scoring.gap_extend;
            const int stop = std::min(high, source.high);
            for (int j = std::max(low, source.low); j < stop; ++j)
                inserted[j] = open * all[source.offset + j] + extend * insertion[source.offset + j];
        }
        double deleted = 0, best = least_share;
        for (int j = low; j < high; ++j) {
            const double opened = scoring.gap_open * matched[j];
            matched[j] += inserted[j] + deleted;
            deleted = opened + scoring.gap_extend * deleted;
            best = std::max(best, matched[j]);
        }
        const double least = best * least_share;
        for (; high < limit && deleted > least; ++high, deleted *= scoring.gap_extend) {
            matched[high] = deleted;
            inserted[high] = 0;
        }
        while (high > low + 1 && matched[high - 1] < least) --high;
        while (low + 1 < high && matched[low] < least) ++low;
        keep_row(row, {low, high}, best, {matched, inserted});
    }

    // Stores the cells in a range, in units of the best.
    void keep_row(Row& row, std::pair<int, int> range, double best, std::pair<const double*, const double*> cells) {
        std::tie(row.low, row.high) = range;
        row.offset = long(all.size()) - row.low;
        all.insert(all.end(), cells.first + row.low, cells.first + row.high);
        insertion.insert(insertion.end(), cells.second + row.low, cells.second + row.high);
        const double unit = 1 / best;
        for (long cell = row.offset + row.low; cell < row.offset + row.high; ++cell) {
            all[cell] *= unit;
            insertion[cell] *= unit;
        }
        for (double& earlier : row.units) earlier *= unit;
        row.scale += std::log(best);
    }

    // Hands a cell's backward values to the cells that lead to it, and counts the steps between.
    void step_back(const Cell& cell, std::array<Backward, 4>& ring, const PhaseCounts& counts) const {
        const int i = cell.i, j = cell.j;
        auto count_phases = [&](const Step& step, double posterior) {
            for (int base = 0; base < step.bases; ++base)
                counts.aligned[3 * (i - step.bases + base) + step.phases[base]] += posterior;
        };
        for (const Step& step : STEPS) {
            const int from = j - step.codons;
            if (step.bases > i || from < rows[i - step.bases].low || from >= rows[i - step.bases].high) continue;
            const int code = code_before(i, step);
            const double value = cell.matched * weight_before(i, step) * profile[code * (width + 1) + j];
            const double posterior = value * all[rows[i - step.bases].offset + from];
            ring[(i - step.bases) % 4].all[from] += value;
            count_phases(step, posterior);
            if (step.bases == 3) counts.pairs[code * CODON_CODES + codons[j]] += posterior;
        }
        if (i < 3 || j < rows[i - 3].low || j >= rows[i - 3].high) return;
        const double value = cell.inserted * weight_before(i, STEPS[0]);
        ring[(i - 3) % 4].all[j] += value * scoring.gap_open;
        ring[(i - 3) % 4].inserted[j] += value * scoring.gap_extend;
        count_phases(STEPS[0], cell.inserted * insertion[rows[i].offset + j]);
    }

    void count_flanks(const std::vector<double>& started, const std::vector<double>& ended, double* flanks) const {
        std::array<double, 3> before{}, after{};  // by frame
        for (int base = 0; base < length; ++base) {
            const int mirror = length - 1 - base;
            after[base % 3] += ended[base];
            before[(mirror + 1) % 3] += started[mirror + 1];
            for (int frame = 0; frame < 3; ++frame) {
                flanks[3 * base + (base + 3 - frame) % 3] += after[frame];
                flanks[3 * mirror + (mirror + 3 - frame) % 3] += before[frame];
            }
        }
    }
};

// The Viterbi algorithm over the three frames: the phase of each base, for the most gain less a cost for each jump.
inline std::vector<uint8_t> best_phases(const double* gains, long length, double jump) {
    std::vector<std::array<uint8_t, 3>> sources(length);
    std::array<double, 3> scores{};  // by frame
    auto best_frame = [&] { return std::max_element(scores.begin(), scores.end()) - scores.begin(); };
    for (long base = 0; base < length; ++base) {
        const int best = best_frame();
        const double jumped = scores[best] - jump;
        for (int frame = 0; frame < 3; ++frame) {
            sources[base][frame] = jumped > scores[frame] ? best : frame;
            scores[frame] = std::max(scores[frame], jumped) + gains[3 * base + (base + 3 - frame) % 3];
        }
    }
    std::vector<uint8_t> phases(length);
    for (long base = length - 1, frame = best_frame(); base >= 0; frame = sources[base--][frame])
        phases[base] = (base + 3 - frame) % 3;
    return phases;
}

}  // namespace betaalign
