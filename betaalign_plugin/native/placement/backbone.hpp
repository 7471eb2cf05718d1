// An alignment as a profile of all its columns, from which each query gets a profile that leans to its relatives.
#pragma once

#include <numeric>

#include "hmm/row.hpp"

namespace betaalign {

struct Relative {
    int row;
    float weight;
};

// Whom a query's profile is made of.
struct Kin {
    std::vector<Relative> relatives;  // the closest first
    float family_weight;              // of all rows together
    int own_row;                      // which is left out, or -1
    bool in_doubt;                    // whether the query may be no relative at all
};

// Some columns of a backbone, as a row.
struct Target {
    Row row;
    std::vector<int> columns;
};

class Backbone {
public:
    const std::vector<Row> rows;                  // without profiles; those that may be relatives can have contexts
    const std::vector<std::vector<int>> columns;  // of each row's letters
    const int width;

    // shares: codes by states, of which the last code is the unknown residue.
    Backbone(std::vector<Row> given_rows, std::vector<std::vector<int>> given_columns, int width,
             std::vector<float> shares, int states)
        : rows(std::move(given_rows)),
          columns(std::move(given_columns)),
          width(width),
          states(states),
          shares(std::move(shares)),
          family(0, width, states, channels_of(rows)),
          spanning(width + 1) {
        for (size_t row = 0; row < rows.size(); ++row) {
            add(family, row, 1);
            for_each_piece(row, [&](int first, int last) { ++spanning[first + 1], --spanning[last + 1]; });
        }
        family.finish();
        std::partial_sum(spanning.begin(), spanning.end(), spanning.begin());
    }

    // The columns from start to stop that the query probably has, and all that hold a letter in the range `whole`.
    Target target(const Kin& kin, int start, int stop, std::pair<int, int> whole = {}) const {
        Tally tally(start, stop, states, family.channels), skeleton(start, stop, 0, 0);
        const float each = kin.family_weight / rows.size();
        for (auto [row, weight] : kin.relatives) add(tally, row, weight);
        if (kin.own_row >= 0) add(tally, kin.own_row, -each);
        tally.finish();
        tally.add(family, each);
        if (!kin.relatives.empty()) add(skeleton, kin.relatives[0].row, 1);

        Target target;
        bool broken = false;
        for (int column = start; column < stop; ++column) {
            const int at = column - start;
            const float held = tally.held[at];
            broken |= spanning[column] == 0;
            if (held < each / 2) continue;
            const bool usual = skeleton.held[at] || held >= USUAL * tally.reached[at];
            if (!usual && (column < whole.first || column >= whole.second)) continue;
            if (broken && !target.columns.empty()) target.row.breaks.push_back(target.columns.size());
            broken = false;
            target.columns.push_back(column);
            append(target.row, tally, at, each);
        }
        return target;
    }

    Row with_profile(Row row) const {
        for (int code : row.codes) row.profile.insert(row.profile.end(), share_of(code), share_of(code) + states);
        return row;
    }

private:
    static constexpr float USUAL = 0.5f;  // of the rows that reach a column, by weight

    // Weighted sums over rows, for a range of columns.
    struct Tally {
        int start, stop, states, channels;
        std::vector<float> held, reached, known, read;  // rows with a letter; around it; with a residue; with a context
        std::vector<float> letters, contexts;

        Tally(int start, int stop, int states, int channels)
            : start(start), stop(stop), states(states), channels(channels) {
            for (auto* sums : {&held, &reached, &known, &read}) sums->resize(stop - start + 1);
            letters.resize(size_t(stop - start) * states);
            contexts.resize(size_t(stop - start) * channels);
        }

        // Until then, `reached` holds differences.
        void finish() { std::partial_sum(reached.begin(), reached.end(), reached.begin()); }

        void add(const Tally& whole, float weight) {
            auto scaled = [&](std::vector<float> Tally::*member, size_t size) {
                const float* from = (whole.*member).data() + start * size;
                float* to = (this->*member).data();
                for (size_t k = 0; k < (stop - start) * size; ++k) to[k] += weight * from[k];
            };
            for (auto member : {&Tally::held, &Tally::reached, &Tally::known, &Tally::read}) scaled(member, 1);
            scaled(&Tally::letters, states);
            scaled(&Tally::contexts, channels);
        }
    };

    const int states;
    const std::vector<float> shares;
    Tally family;
    std::vector<int> spanning;  // the rows that go on unbroken into each column

    static int channels_of(const std::vector<Row>& rows) {
        int channels = 0;
        for (auto& row : rows) channels = std::max(channels, row.channels());
        return channels;
    }

    const float* share_of(int code) const { return &shares[code * states]; }
    int unknown() const { return shares.size() / states - 1; }

    // Calls visit(first column, last column) for each stretch between a row's breaks.
    template <class Visit>
    void for_each_piece(int row, Visit visit) const {
        int first = 0;
        auto end_at = [&](int cursor) {
            if (cursor > first) visit(columns[row][first], columns[row][cursor - 1]);
            first = cursor;
        };
        for (int cursor : rows[row].breaks) end_at(cursor);
        end_at(rows[row].length());
    }

    void add(Tally& tally, int number, float weight) const {
        const Row& row = rows[number];
        const std::vector<int>& own = columns[number];
        for_each_piece(number, [&](int first, int last) {
            tally.reached[std::clamp(first, tally.start, tally.stop) - tally.start] += weight;
            tally.reached[std::clamp(last + 1, tally.start, tally.stop) - tally.start] -= weight;
        });
        const int channels = row.context.empty() ? 0 : tally.channels;
        int letter = std::lower_bound(own.begin(), own.end(), tally.start) - own.begin();
        for (; letter < row.length() && own[letter] < tally.stop; ++letter) {
            const size_t at = own[letter] - tally.start;
            tally.held[at] += weight;
            if (row.codes[letter] == unknown()) continue;
            tally.known[at] += weight;
            for (int state = 0; state < tally.states; ++state)
                tally.letters[at * states + state] += weight * share_of(row.codes[letter])[state];
            if (!channels) continue;
            tally.read[at] += weight;
            const float* context = row.context_of(letter);
            for (int k = 0; k < channels; ++k) tally.contexts[at * channels + k] += weight * context[k];
        }
    }

    // Sums under half of the least weight are what is left of a row that was taken out.
    void append(Row& row, const Tally& tally, size_t at, float least) const {
        const bool known = tally.known[at] > least / 2;
        const float* letters = known ? &tally.letters[at * states] : share_of(unknown());
        const float per_letter = known ? 1 / tally.known[at] : 1;
        const float per_context = tally.read[at] > least / 2 ? 1 / tally.read[at] : 0;
        row.codes.push_back(known ? std::max_element(letters, letters + states) - letters : unknown());
        for (int state = 0; state < states; ++state) row.profile.push_back(std::max(letters[state], 0.f) * per_letter);
        for (int k = 0; k < tally.channels; ++k)
            row.context.push_back(tally.contexts[at * tally.channels + k] * per_context);
    }
};

}  // namespace betaalign
