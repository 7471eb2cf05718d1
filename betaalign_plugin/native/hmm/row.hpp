// A sequence, or the consensus of an aligned group, with what is known of each of its residues.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hmm/anchors.hpp"
#include "simd.hpp"

namespace betaalign {

constexpr int MAX_STATES = 32;

enum GapKind { SHORT_GAP, LONG_GAP, HUGE_GAP, GAP_KINDS };

// The channels of a residue's embedding, all as logarithms. The odds of a match are multiplied by the two match biases
// and by the dot product of the channels from EMBEDDING on, and a gap's weight by what the residues beside it say.
enum Channel { MATCH_BIAS, GAP_BEFORE, GAP_AFTER = GAP_BEFORE + GAP_KINDS, EMBEDDING = GAP_AFTER + GAP_KINDS + 1 };

// Position-specific gap weights, as in a profile HMM: what the rows of an alignment do at one of its columns.
struct Habit {
    float match = 1;
    float insertion = 1;  // multiplies the weight of one before the column
    float boundary = 1;   // and that of a deletion which starts or ends there
};

struct Row {
    Sequence codes;
    std::vector<float> profile;    // residues by states
    std::vector<float> embedding;  // residues by channels, or empty
    std::vector<int> breaks;       // rising cursors where residues are missing, not deleted
    std::vector<int> guides;    // each residue's column in an earlier alignment, or -1 if that was in doubt; or empty
    std::vector<Habit> habits;  // of each residue, or empty

    int length() const { return codes.size(); }
    int channels() const { return embedding.size() / codes.size(); }
    const float* embedding_of(int residue) const { return &embedding[size_t(residue) * channels()]; }

    bool has_break(int cursor) const { return std::binary_search(breaks.begin(), breaks.end(), cursor); }

    Row slice(int start, int stop) const {
        auto part = [&](const auto& values) {
            const size_t size = values.size() / codes.size();
            return std::decay_t<decltype(values)>(values.begin() + start * size, values.begin() + stop * size);
        };
        Row row{part(codes), part(profile), part(embedding), {}, {}, part(habits)};
        for (int cursor : breaks)
            if (start <= cursor && cursor <= stop) row.breaks.push_back(cursor - start);
        return row;
    }

    // Without its embedding, which would be another.
    Row reversed() const {
        auto turned = [&](const auto& values) {
            std::decay_t<decltype(values)> result;
            const size_t size = values.size() / codes.size();
            for (int residue = length(); residue--;)
                result.insert(result.end(), values.begin() + residue * size, values.begin() + (residue + 1) * size);
            return result;
        };
        Row row{turned(codes), turned(profile), {}, {}};
        for (auto cursor = breaks.rbegin(); cursor != breaks.rend(); ++cursor) row.breaks.push_back(length() - *cursor);
        return row;
    }

    Habit habit(int cursor) const { return size_t(cursor) < habits.size() ? habits[cursor] : Habit{}; }

    float match_factor(int residue) const {
        return habit(residue).match * (embedding.empty() ? 1 : factor(embedding_of(residue)[MATCH_BIAS]));
    }

    // For a gap in this row, at a cursor.
    float gap_factor(int kind, int cursor) const {
        const float usual = kind == HUGE_GAP ? 1 : habit(cursor).insertion;
        if (embedding.empty()) return usual;
        return usual * factor((cursor > 0 ? embedding_of(cursor - 1)[GAP_AFTER + kind] : 0) +
                              (cursor < length() ? embedding_of(cursor)[GAP_BEFORE + kind] : 0));
    }

private:
    static float factor(float logarithm) { return fast_exp(std::clamp(logarithm, -8.f, 8.f)); }
};

// The runs of residues that an earlier alignment surely put together.
inline std::vector<Anchor> guided_anchors(const Row& a, const Row& b) {
    std::vector<Anchor> anchors;
    for (int i = 0, j = 0; i < int(a.guides.size()); ++i) {
        if (a.guides[i] < 0) continue;
        while (j < int(b.guides.size()) && b.guides[j] < a.guides[i]) ++j;
        if (j == int(b.guides.size()) || b.guides[j] != a.guides[i]) continue;
        Anchor* last = anchors.empty() ? nullptr : &anchors.back();
        if (last && last->a + last->length == i && last->b + last->length == j)
            ++last->length;
        else
            anchors.push_back({i, j, 1});
        ++j;
    }
    return anchors;
}

}  // namespace betaalign
