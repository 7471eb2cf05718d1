// Every pair's posteriors, before and after the consistency transformation of ProbCons (Do et al. 2005), and the
// features that the network reads from them at given cursors.
#pragma once

#include "decoder/cursors.hpp"
#include "decoder/features.hpp"
#include "decoder/next_steps.hpp"
#include "decoder/vetoes.hpp"
#include "hmm/consistency.hpp"

namespace betaalign {

class PairwisePosteriors {
public:
    const PairHmms family;
    const std::vector<float> weights;  // of the rows, summing to 1
    const int feature_count;
    float sharpness = 0;  // the mean posterior of a pair's match, which is near 1 if little is in doubt

    // traits: rows by rows by any number of features that no cursor changes. With none, only matches are kept.
    PairwisePosteriors(PairHmms given, std::vector<float> row_weights, std::vector<float> given_traits, int threads)
        : family(std::move(given)),
          weights(std::move(row_weights)),
          feature_count(CURSOR_FEATURES + given_traits.size() / (rows() * rows())),
          traits(std::move(given_traits)),
          next_steps(family.pairs.size()),
          direct(rows() * rows()),
          consistent(rows() * rows()) {
        size_t diagonals = 1;
        for (auto& pair : family.pairs) diagonals += family.length(pair.a) + family.length(pair.b) + 1;
        const int max_width = greater<size_t>(MOST_CELLS / diagonals, 16);
        threads = family.useful_threads(threads);
        if (has_features()) {
            const std::vector<RowTables> tables = family.tables();
            parallel_for<PairHmm>(next_steps.size(), threads,
                                  [&](PairHmm& hmm, int pair) { align_pair(hmm, tables, pair, max_width); });
        } else {
            const std::vector<std::vector<Match>> matches = align_pairs(family, threads);
            for (size_t pair = 0; pair < matches.size(); ++pair)
                keep(direct, family.pairs[pair].a, family.pairs[pair].b, matches[pair]);
        }
        parallel_for<char>(next_steps.size(), threads, [&](char, int pair) {
            int a = family.pairs[pair].a, b = family.pairs[pair].b;
            keep(consistent, a, b, consistent_matches(direct, weights, a, b, family.length(a), family.length(b)));
        });
        for (auto& pair : family.pairs) {
            float sum = 1e-3f, squares = 0;
            for (int residue = 0; residue < family.length(pair.a); ++residue)
                for (auto [yours, probability] : posteriors(pair.a, pair.b, false)[residue]) {
                    sum += probability;
                    squares += probability * probability;
                }
            sharpness += squares / sum / family.pairs.size();
        }
    }

    int rows() const { return family.rows(); }
    bool has_features() const { return !traits.empty(); }
    const Posteriors& posteriors(int a, int b, bool after_consistency) const {
        return (after_consistency ? consistent : direct)[a * rows() + b];
    }

    Pattern unfinished(const Cursors& cursors) const {
        Pattern pattern = 0;
        for (int row = 0; row < rows(); ++row) pattern |= Pattern(cursors.at[row] < family.length(row)) << row;
        return pattern;
    }

    // The greatest probability that any pair gives to the next column's gaps differing from the last column's.
    float doubt(const Cursors& cursors) const {
        if (cursors.previous & ~unfinished(cursors)) return 1;
        float worst = 0;
        for (size_t index = 0; index < next_steps.size(); ++index) {
            auto& pair = family.pairs[index];
            bool in_a = has(cursors.previous, pair.a), in_b = has(cursors.previous, pair.b);
            if (!in_a && !in_b) continue;
            NextSteps::Cell cell = next_steps[index].at(cursors.at[pair.a], cursors.at[pair.b]);
            Move move = next_move(pair, cell, cursors);
            worst = greater(worst, cell.distance ? 1
                                                 : 1 - (in_a && in_b ? move.both
                                                        : in_a       ? move.only_a
                                                                     : move.only_b));
        }
        return worst;
    }

    Vetoes vetoes(const Cursors& cursors) const {
        constexpr float UNTHINKABLE = 1e-4f;  // up to this, simulations are aligned no worse
        Vetoes vetoes;
        for (size_t index = 0; index < next_steps.size(); ++index) {
            auto& pair = family.pairs[index];
            const NextSteps::Cell cell = next_steps[index].at(cursors.at[pair.a], cursors.at[pair.b]);
            if (cell.distance) continue;
            const Move move = next_move(pair, cell, cursors);
            for (auto [row, other, alone] : {std::tuple(pair.a, pair.b, move.only_a), {pair.b, pair.a, move.only_b}}) {
                vetoes.apart[row] |= Pattern(move.both < UNTHINKABLE) << other;
                vetoes.tied[row] |= Pattern(alone < UNTHINKABLE) << other;
            }
        }
        return vetoes;
    }

    // Writes feature_count numbers for the pair as each of its rows sees it.
    void features(int index, const Cursors& cursors, float* ab, float* ba) const {
        auto& pair = family.pairs[index];
        const int a = pair.a, b = pair.b, i = cursors.at[a], j = cursors.at[b];
        const int left_a = family.length(a) - i, left_b = family.length(b) - j;
        using namespace feature;
        auto common = [&](int place, float value) { ab[place] = ba[place] = value; };
        auto sided = [&](int place, float of_a, float of_b) {
            ab[place] = ba[place + 1] = of_a;
            ba[place] = ab[place + 1] = of_b;
        };
        auto logged = [](float probability) { return rough_log(probability + 1e-7f) * 0.2f + 1; };

        NextSteps::Cell cell = next_steps[index].at(i, j);
        common(NEXT_MATCH, logged(cell.share[MATCH]));
        for (int kind = 0; kind < GAP_KINDS; ++kind)
            sided(NEXT_GAP + kind * SIDED, logged(cell.share[ONLY_A + kind]), logged(cell.share[ONLY_B + kind]));
        common(VISIT, logged(cell.visit));
        common(OFF_PATH, rough_log(1 + cell.distance));

        Move move = next_move(pair, cell, cursors);
        common(BOTH_MOVE, move.both);
        sided(ONE_MOVES, move.only_a, move.only_b);
        common(LOG_BOTH_MOVE, logged(move.both));
        sided(LOG_ONE_MOVES, logged(move.only_a), logged(move.only_b));
        common(LOG_EITHER_WAITS, logged(move.only_a + move.only_b));

        for (bool after_consistency : {false, true}) {
            Masses of_a = masses(posteriors(a, b, after_consistency)[i], j),
                   of_b = masses(posteriors(b, a, after_consistency)[j], i);
            const int partner = after_consistency ? CONSISTENT_PARTNER : DIRECT_PARTNER;
            common(partner + HERE, std::sqrt(of_a.here));
            sided(partner + LATER, std::sqrt(of_a.later), std::sqrt(of_b.later));
            sided(partner + EARLIER, std::sqrt(of_a.earlier), std::sqrt(of_b.earlier));
        }

        const float* odds = family.model(pair).odds;
        auto score = [&](int ahead_a, int ahead_b) {
            if (ahead_a >= left_a || ahead_b >= left_b) return 0.f;
            return 0.4f * rough_log(odds[family.sequences[a].codes[i + ahead_a] * family.codes +
                                         family.sequences[b].codes[j + ahead_b]]);
        };
        for (int ahead : {0, 1, 2}) common(SCORE_AHEAD + ahead, score(ahead, ahead));
        sided(SCORE_SHIFTED, score(1, 0), score(0, 1));

        sided(IN_GAP, cursors.run(a, b) > 0, cursors.run(b, a) > 0);
        sided(GAP_LENGTH, 0.5f * rough_log(1 + cursors.run(a, b)), 0.5f * rough_log(1 + cursors.run(b, a)));
        sided(IN_LAST_COLUMN, has(cursors.previous, a), has(cursors.previous, b));
        sided(AT_START, i == 0, j == 0);
        sided(AT_END, left_a == 0, left_b == 0);
        float surplus = (left_a - left_b) / (std::abs(left_a - left_b) + 4.f);
        ab[SURPLUS] = surplus;
        ba[SURPLUS] = -surplus;

        const int count = feature_count - CURSOR_FEATURES;
        std::copy_n(traits.begin() + (a * rows() + b) * count, count, ab + CURSOR_FEATURES);
        std::copy_n(traits.begin() + (b * rows() + a) * count, count, ba + CURSOR_FEATURES);
    }

    // For a column of places, negative at gaps: the summed and the least posterior of its pairs of residues, and the
    // summed and the greatest posterior of its residues having a partner in a row that it leaves out.
    std::array<float, 4> support(const int32_t* places) const {
        float together = 0, weakest = 1, apart = 0, strongest = 0;
        for (int a = 0; a < rows(); ++a)
            for (int b = 0; b < rows() && places[a] >= 0; ++b) {
                if (b == a || (b < a && places[b] >= 0)) continue;
                Masses mass = masses(posteriors(a, b, true)[places[a]], places[b]);
                if (places[b] >= 0) {
                    together += mass.here;
                    weakest = lesser(weakest, mass.here);
                } else {
                    apart += mass.later;
                    strongest = greater(strongest, mass.later);
                }
            }
        return {together, weakest, apart, strongest};
    }

    // For a residue of such a column: of the partners that it has there or is expected to have, the share that is both.
    float agreement(const int32_t* places, int a) const {
        float both = 0, either = 0, most = 0;
        for (int b = 0; b < rows(); ++b) {
            if (b == a) continue;
            const Masses mass = masses(posteriors(a, b, true)[places[a]], places[b]);
            const float elsewhere = mass.earlier + mass.later;
            both += mass.here;
            either += places[b] >= 0 ? 1 : elsewhere;
            most = places[b] >= 0 ? 1 : greater(most, elsewhere);
        }
        const float alone = greater(1 - most, 0.f);
        return lesser((both + alone) / (either + alone), 1.f);
    }

private:
    static constexpr size_t MOST_CELLS = 36'000'000;  // of all pairs together

    struct Move {
        float both, only_a, only_b;
    };
    struct Masses {
        float earlier = 0, here = 0, later = 0;
    };

    std::vector<float> traits;
    std::vector<NextSteps> next_steps;
    std::vector<Posteriors> direct, consistent;

    void align_pair(PairHmm& hmm, const std::vector<RowTables>& tables, int index, int max_width) {
        auto& pair = family.pairs[index];
        const int length_a = family.length(pair.a), length_b = family.length(pair.b);
        // Inside a long gap, a cell's posterior is that of the gap times the weight of opening another.
        NextSteps steps(length_a + length_b + 1, max_width, lesser(1e-5f, 0.05f * pair.weight[LONG_GAP]));
        std::vector<Match> matches;
        const Row &a = family.sequences[pair.a], &b = family.sequences[pair.b];
        hmm.run<VISITS>(tables[pair.a], tables[pair.b], family.model(pair), [&](const Diagonal& diagonal, auto lanes) {
            steps.keep(diagonal, lanes);
            add_matches(diagonal, a, b, matches, lanes);
        });
        next_steps[index] = std::move(steps);
        keep(direct, pair.a, pair.b, matches);
    }

    void keep(std::vector<Posteriors>& tables, int a, int b, const std::vector<Match>& matches) const {
        tables[a * rows() + b] = Posteriors(matches, family.length(a), false);
        tables[b * rows() + a] = Posteriors(matches, family.length(b), true);
    }

    static Masses masses(Posteriors::Row row, int cursor) {
        Masses sums;
        for (auto [yours, probability] : row) {
            sums.earlier += yours < cursor ? probability : 0;
            sums.here += yours == cursor ? probability : 0;
            sums.later += yours > cursor ? probability : 0;
        }
        return sums;
    }

    // The pair's posterior for its next column, given the gap that it is in.
    Move next_move(const PairHmms::Pair& pair, const NextSteps::Cell& cell, const Cursors& cursors) const {
        static const auto decay = [] {
            std::array<std::array<float, GAP_KINDS>, Cursors::LONGEST_RUN + 1> powers;
            for (size_t run = 0; run < powers.size(); ++run)
                for (int kind = 0; kind < GAP_KINDS; ++kind) powers[run][kind] = std::pow(EXTENSION[kind], run) + 1e-20;
            return powers;
        }();
        Move move{cell.share[MATCH], 0, 0};
        for (int kind = 0; kind < GAP_KINDS; ++kind) {
            move.only_a += cell.share[ONLY_A + kind];
            move.only_b += cell.share[ONLY_B + kind];
        }
        if (int run_a = cursors.run(pair.a, pair.b), run = run_a + cursors.run(pair.b, pair.a); run) {
            int waiting = run_a ? pair.b : pair.a, cursor = cursors.at[waiting];
            const bool at_an_end = cursor == 0 || cursor == family.length(waiting);
            float closed = 0, going_on = 0;
            for (int kind = 0; kind < GAP_KINDS; ++kind) {
                closed += family.model(pair).gap_weight(kind, at_an_end) * decay[run - 1][kind];
                going_on += cell.share[(run_a ? ONLY_A : ONLY_B) + kind] * decay[run][kind];
            }
            (run_a ? move.only_a : move.only_b) += going_on / closed;
        }
        float scale = 1 / (move.both + move.only_a + move.only_b);
        return {move.both * scale, move.only_a * scale, move.only_b * scale};
    }
};

}  // namespace betaalign
