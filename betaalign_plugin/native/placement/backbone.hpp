// An alignment as a profile of all its columns, from which each query gets a profile that leans to its relatives.
#pragma once

#include <numeric>
#include <tuple>
#include <utility>

#include "hmm/row.hpp"
#include "parallel.hpp"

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
    int channels;                     // of their embeddings that are of use
    bool has_reference;               // the first row, whose columns it may always use
    float gap_weight;                 // of a short gap where no row has one
};

// Some columns of a backbone, as a row.
struct Target {
    Row row;
    std::vector<int> columns;
};

// A row of a backbone.
struct Member {
    Row row;  // without a profile; one that may be a relative can have an embedding
    std::vector<int> columns;
    std::vector<float> certainty;  // that each residue belongs in its column
};

class Backbone {
public:
    const std::vector<Member> members;
    const int width;

    // shares: codes by states, of which the last code is the unknown residue.
    Backbone(std::vector<Member> given, int width, std::vector<float> shares, int states, int threads)
        : members(std::move(given)),
          width(width),
          states(states),
          shares(std::move(shares)),
          family(0, width, states, channels_of(members)),
          spanning(width + 1) {
        constexpr int STRIP = 1024;  // columns, whose sums stay in the cache
        parallel_for<char>(width / STRIP + 1, threads, [&](char, int strip) {
            for (auto& member : members) add_residues(family, member, 1, strip * STRIP, (strip + 1) * STRIP);
        });
        for (size_t row = 0; row < members.size(); ++row) {
            add_reach(family, row, 1);
            for_each_piece(row, [&](int first, int last) { ++spanning[first + 1], --spanning[last + 1]; });
        }
        family.finish();
        std::partial_sum(spanning.begin(), spanning.end(), spanning.begin());
    }

    // The columns from start to stop that the query probably has, and all that hold a residue in the range `whole`.
    Target target(const Kin& kin, int start, int stop, std::pair<int, int> whole = {}) const {
        const Tally tally = weighed(kin, Tally(start, stop, states, std::min(kin.channels, family.channels)));
        const float each = kin.family_weight / members.size();
        Tally skeleton(start, stop, 0, 0);
        if (!kin.relatives.empty()) add(skeleton, kin.relatives[0].row, 1);
        if (kin.has_reference) add(skeleton, 0, 1);

        Target target;
        target.row.profile.reserve(tally.residues.size());
        target.row.embedding.reserve(tally.embeddings.size());
        bool broken = false;
        float last_share = 1, inserted = 0;
        int steady = 0;   // columns since the share of the rows changed
        float prior = 1;  // of matching them all
        for (int column = start; column < stop; ++column) {
            const int at = column - start;
            const float held = tally.held[at];
            broken |= spanning[column] == 0;
            if (held < each / 2) continue;
            const bool usual = skeleton.held[at] || held >= USUAL * tally.reached[at];
            const float share = std::min(held / std::max(tally.reached[at], each), 1.f);
            if (!usual && (column < whole.first || column >= whole.second)) {
                inserted = std::max(inserted, share);
                continue;
            }
            target.row.habits.push_back(habit_of(share, last_share, std::exchange(inserted, 0), kin.gap_weight));
            // One long deletion or insertion is no evidence that grows with its length.
            if (std::abs(share - last_share) > STEP) std::tie(steady, prior) = std::pair(0, 1.f);
            float& match = target.row.habits.back().match;
            match = ++steady > LOOP ? 1 : std::max(match, LEAST_PRIOR / prior);
            prior *= match;
            last_share = share;
            if (broken && !target.columns.empty()) target.row.breaks.push_back(target.columns.size());
            broken = false;
            target.columns.push_back(column);
            append(target.row, tally, at, each);
        }
        return target;
    }

    // For each column from start to stop, how sure the query's relatives are of their own residues there.
    std::vector<float> certainty(const Kin& kin, int start, int stop) const {
        Tally tally = weighed(kin, Tally(start, stop, 0, 0));
        for (size_t at = 0; at < tally.sure.size(); ++at)
            tally.sure[at] = std::clamp(tally.sure[at] / std::max(tally.held[at], 1e-9f), 0.f, 1.f);
        return tally.sure;
    }

    // The rows with a residue in a column, but for the query's own.
    int depth(const Kin& kin, int column) const {
        if (kin.own_row < 0) return family.held[column];
        const std::vector<int>& own = members[kin.own_row].columns;
        return family.held[column] - std::binary_search(own.begin(), own.end(), column);
    }

    Row with_profile(Row row) const {
        for (int code : row.codes) row.profile.insert(row.profile.end(), share_of(code), share_of(code) + states);
        return row;
    }

private:
    static constexpr float USUAL = 0.5f;  // of the rows that reach a column, by weight
    static constexpr float STEP = 0.05f;
    static constexpr int LOOP = 8;
    static constexpr float LEAST_PRIOR = 1e-3f;  // likelier than a new insertion

    // From the shares of the rows that have a column, the one before it, and an insertion between the two. A gap where
    // rows have one weighs about their share, as a profile HMM's transition would.
    static Habit habit_of(float share, float last_share, float inserted, float gap_weight) {
        constexpr float SAME_INSERTION = 0.2f;
        const float boundary = std::sqrt(1 + std::abs(share - last_share) / gap_weight);
        return {std::sqrt(share), 1 + SAME_INSERTION * inserted / gap_weight, boundary};
    }

    // Weighted sums over rows, for a range of columns.
    struct Tally {
        int start, stop, states, channels;
        std::vector<float> held, reached, known,
            read;  // rows with a residue; around it; with a residue; with an embedding
        std::vector<float> sure, residues, embeddings;

        Tally(int start, int stop, int states, int channels)
            : start(start), stop(stop), states(states), channels(channels) {
            for (auto* sums : {&held, &reached, &known, &read, &sure}) sums->resize(stop - start + 1);
            residues.resize(size_t(stop - start) * states);
            embeddings.resize(size_t(stop - start) * channels);
        }

        // Until then, `reached` holds differences.
        void finish() { std::partial_sum(reached.begin(), reached.end(), reached.begin()); }

        void add(const Tally& whole, float weight) {
            auto scaled = [&](std::vector<float> Tally::*member, size_t size) {
                add_scaled((whole.*member).data() + start * size, weight, (stop - start) * size,
                           (this->*member).data());
            };
            for (auto sums : {&Tally::held, &Tally::reached, &Tally::known, &Tally::read, &Tally::sure})
                scaled(sums, 1);
            scaled(&Tally::residues, states);
            for (size_t at = 0; at < size_t(stop - start) && channels; ++at)
                add_scaled(&whole.embeddings[(start + at) * whole.channels], weight, channels,
                           &embeddings[at * channels]);
        }
    };

    const int states;
    const std::vector<float> shares;
    Tally family;
    std::vector<int> spanning;  // the rows that go on unbroken into each column

    static int channels_of(const std::vector<Member>& members) {
        int channels = 0;
        for (auto& member : members) channels = std::max(channels, member.row.channels());
        return channels;
    }

    Tally weighed(const Kin& kin, Tally tally) const {
        const float each = kin.family_weight / members.size();
        vectorised([&](auto) {
            for (auto [row, weight] : kin.relatives) add(tally, row, weight);
            if (kin.own_row >= 0) add(tally, kin.own_row, -each);
            tally.finish();
            tally.add(family, each);
        });
        return tally;
    }

    const float* share_of(int code) const { return &shares[code * states]; }
    int unknown() const { return shares.size() / states - 1; }

    // Calls visit(first column, last column) for each stretch between a row's breaks.
    template <class Visit>
    void for_each_piece(int row, Visit visit) const {
        const Member& member = members[row];
        int first = 0;
        auto end_at = [&](int cursor) {
            if (cursor > first) visit(member.columns[first], member.columns[cursor - 1]);
            first = cursor;
        };
        for (int cursor : member.row.breaks) end_at(cursor);
        end_at(member.row.length());
    }

    void add(Tally& tally, int number, float weight) const {
        add_reach(tally, number, weight);
        add_residues(tally, members[number], weight, tally.start, tally.stop);
    }

    void add_reach(Tally& tally, int number, float weight) const {
        for_each_piece(number, [&](int first, int last) {
            tally.reached[std::clamp(first, tally.start, tally.stop) - tally.start] += weight;
            tally.reached[std::clamp(last + 1, tally.start, tally.stop) - tally.start] -= weight;
        });
    }

    void add_residues(Tally& tally, const Member& member, float weight, int start, int stop) const {
        const auto& [row, own, certainty] = member;
        const int channels = row.embedding.empty() ? 0 : tally.channels;
        int residue = std::lower_bound(own.begin(), own.end(), start) - own.begin();
        for (; residue < row.length() && own[residue] < stop; ++residue) {
            const size_t at = own[residue] - tally.start;
            tally.held[at] += weight;
            tally.sure[at] += weight * certainty[residue];
            const int code = row.codes[residue];
            if (code == unknown()) continue;
            tally.known[at] += weight;
            float* sums = tally.residues.data() + at * tally.states;
            if (code < tally.states)
                sums[code] += weight;
            else
                add_scaled(share_of(code), weight, tally.states, sums);
            if (!channels) continue;
            tally.read[at] += weight;
            add_scaled(row.embedding_of(residue), weight, channels, &tally.embeddings[at * channels]);
        }
    }

    // Sums under half of the least weight are what is left of a row that was taken out.
    void append(Row& row, const Tally& tally, size_t at, float least) const {
        const bool known = tally.known[at] > least / 2;
        const float* residues = known ? &tally.residues[at * states] : share_of(unknown());
        const float per_residue = known ? 1 / tally.known[at] : 1;
        const float per_embedding = tally.read[at] > least / 2 ? 1 / tally.read[at] : 0;
        row.codes.push_back(known ? std::max_element(residues, residues + states) - residues : unknown());
        const float* embedding = tally.embeddings.data() + at * tally.channels;
        auto profile = row.profile.insert(row.profile.end(), residues, residues + states);
        for (int state = 0; state < states; ++state) profile[state] = greater(profile[state], 0.f) * per_residue;
        auto channel = row.embedding.insert(row.embedding.end(), embedding, embedding + tally.channels);
        for (int k = 0; k < tally.channels; ++k) channel[k] *= per_embedding;
    }
};

}  // namespace betaalign
