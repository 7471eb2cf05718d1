// A sequence, or the consensus of an aligned group, with what is known of each of its letters.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hmm/anchors.hpp"

namespace betaalign {

enum GapKind { SHORT_GAP, LONG_GAP, HUGE_GAP, GAP_KINDS };

// A letter's context, all as logarithms. It multiplies the odds of a match by the two letters' eagerness and the dot
// product of their embeddings, and the weight of a gap by what the letters on its two sides say of that kind.
enum Channel { EAGERNESS, GAP_BEFORE, GAP_AFTER = GAP_BEFORE + GAP_KINDS, EMBEDDING = GAP_AFTER + GAP_KINDS + 1 };

struct Row {
    Sequence codes;
    std::vector<float> profile;  // letters by states
    std::vector<float> context;  // letters by channels, or empty

    int length() const { return codes.size(); }
    int channels() const { return context.size() / codes.size(); }
    const float* context_of(int letter) const { return &context[size_t(letter) * channels()]; }

    float match_factor(int letter) const { return context.empty() ? 1 : factor(context_of(letter)[EAGERNESS]); }

    // For a gap in this row, at a cursor.
    float gap_factor(int kind, int cursor) const {
        if (context.empty()) return 1;
        return factor((cursor > 0 ? context_of(cursor - 1)[GAP_AFTER + kind] : 0) +
                      (cursor < length() ? context_of(cursor)[GAP_BEFORE + kind] : 0));
    }

private:
    static float factor(float logarithm) { return std::exp(std::clamp(logarithm, -8.f, 8.f)); }
};

}  // namespace betaalign
