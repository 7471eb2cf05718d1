// Pair HMMs, anchors and consistency.
#include "bindings/arrays.hpp"
#include "decoder/cursors.hpp"
#include "hmm/gradient.hpp"
#include "hmm/panel.hpp"

namespace betaalign {
namespace {

PairHmms family_of_pairs(const std::vector<Array<uint8_t>>& sequences, const std::vector<Array<float>>& profiles,
                         const Array<float>& odds, const Array<int32_t>& tables, const Array<float>& gap_weights,
                         const Array<int32_t>& paired) {
    require(sequences.size() >= 2 && sequences.size() <= 4096, "too few or too many sequences");
    require_shape(paired, {ANY, 2}, "a pair has two rows");
    const int rows = sequences.size(), pairs = paired.shape(0);
    require_between(paired, 0, rows - 1, "no such row");
    require(odds.ndim() == 3 && odds.shape(1) == odds.shape(2) && odds.shape(1) <= 256, "odds must be square tables");
    require_between(odds, 1e-9, 1e6, "odds out of range");
    require_shape(tables, {pairs}, "each pair needs a table");
    require_between(tables, 0, odds.shape(0) - 1, "no such table");
    require_shape(gap_weights, {pairs, GAP_KINDS + 1}, "each pair needs four gap weights");
    require_between(gap_weights, 1e-9, 1, "gap weights out of range");
    require(profiles.size() == sequences.size() && profiles[0].ndim() == 2, "each sequence needs a profile");
    PairHmms family{{}, {}, vector_of(odds), int(odds.shape(1)), int(profiles[0].shape(1)), false};
    require_states(family.states);
    require(family.states <= family.codes, "a state has no odds");
    for (int row = 0; row < rows; ++row) {
        auto& sequence = sequences[row];
        require(sequence.ndim() == 1 && sequence.size() > 0 && sequence.size() < 1 << 22,
                "a sequence is empty or too long");
        require_between(sequence, 0, family.codes - 1, "a code has no odds");
        require_shape(profiles[row], {sequence.size(), family.states}, "each letter needs a share of each state");
        require_between(profiles[row], 0, 100, "shares out of range");
        family.sequences.push_back({vector_of(sequence), vector_of(profiles[row]), {}});
    }
    for (int pair = 0; pair < pairs; ++pair) {
        const float* weight = gap_weights.data(pair);
        family.pairs.push_back(
            {paired.at(pair, 0), paired.at(pair, 1), tables.at(pair), {weight[0], weight[1], weight[2], weight[3]}});
    }
    return family;
}

PairHmms make_family(const std::vector<Array<uint8_t>>& sequences, const std::vector<Array<float>>& profiles,
                     const Array<float>& odds, const Array<int32_t>& tables, const Array<float>& gap_weights) {
    require(sequences.size() >= 2 && sequences.size() <= MAX_ROWS, "a family has 2 to 32 sequences");
    std::vector<int32_t> paired;
    for (int a = 0; a < int(sequences.size()); ++a)
        for (int b = a + 1; b < int(sequences.size()); ++b) paired.insert(paired.end(), {a, b});
    PairHmms family =
        family_of_pairs(sequences, profiles, odds, tables, gap_weights, array_of(paired).reshape(Shape{-1, 2}));
    family.complete = true;
    return family;
}

py::tuple align_by_panel(const PairHmms& family, const Array<float>& weights, int threads) {
    const int rows = family.rows();
    require_shape(weights, {rows}, "each row needs a weight");
    require_between(weights, 1e-6, 1, "weights out of range");
    require(int(family.pairs.size()) >= rows - 1, "each join needs a pair");
    std::vector<int> groups(rows);
    std::iota(groups.begin(), groups.end(), 0);
    for (auto link = family.pairs.end() - (rows - 1); link != family.pairs.end(); ++link) {
        const int a = groups[link->a], b = groups[link->b];
        require(a != b, "the last pairs must make a tree");
        std::replace(groups.begin(), groups.end(), b, a);
    }
    std::vector<float> doubts, row_weights = vector_of(weights);
    std::vector<std::vector<int>> places;
    {
        Unlocked unlocked;
        Panel panel(family, row_weights, threads);
        doubts = panel.align(), places = std::move(panel.places);
    }
    py::list columns;
    for (auto& own : places) columns.append(array_of(own));
    return py::make_tuple(columns, array_of(doubts));
}

PairHmms in_context(PairHmms family, const std::vector<Array<float>>& contexts, float letter_weight) {
    require(int(contexts.size()) == family.rows() && contexts[0].ndim() == 2, "each sequence needs a context");
    const int channels = contexts[0].shape(1);
    require(channels >= EMBEDDING && channels <= 512 && channels % 4 == 0, "the channels must come in fours");
    require(letter_weight >= 0 && letter_weight <= 1, "the letters' weight is out of range");
    for (int row = 0; row < family.rows(); ++row) {
        require_shape(contexts[row], {family.length(row), channels}, "each letter needs a context");
        require_between(contexts[row], -1e6, 1e6, "a context is out of range");
        family.sequences[row].context = vector_of(contexts[row]);
    }
    Unlocked unlocked;
    for (float& odds : family.odds) odds = fast_exp(letter_weight * rough_log(odds));
    return family;
}

py::tuple context_loss(const PairHmms& family, const Array<bool>& present) {
    require_shape(present, {family.rows(), ANY}, "each row needs a token in each column");
    const int channels = family.sequences[0].channels(), width = present.shape(1);
    require(channels > 0, "the family has no contexts");
    std::vector<int> starts{0};
    const bool* tokens = present.data();
    for (int row = 0; row < family.rows(); ++row) {
        require(std::count(tokens + row * width, tokens + (row + 1) * width, true) == family.length(row),
                "not an alignment of this family");
        starts.push_back(starts.back() + family.length(row));
    }
    auto gradient = zeros<float>({starts.back(), channels});
    float* out = gradient.mutable_data();
    double loss = 0;
    {
        Unlocked unlocked;
        PairHmm hmm;
        for (auto& pair : family.pairs) {
            std::vector<int> partners;
            for (int column = 0, cursor = 0; column < width; ++column) {
                bool in_b = tokens[pair.b * width + column];
                if (tokens[pair.a * width + column]) partners.push_back(in_b ? cursor : -1);
                cursor += in_b;
            }
            loss += add_loss(hmm, family.sequences[pair.a], family.sequences[pair.b], family.model(pair), partners,
                             out + size_t(starts[pair.a]) * channels, out + size_t(starts[pair.b]) * channels);
        }
    }
    return py::make_tuple(loss, gradient);
}

py::tuple expected_events(const PairHmms& family, int threads) {
    const int pairs = family.pairs.size(), codes = family.codes;
    auto matches = zeros<float>({pairs, codes, codes}), gaps = zeros<float>({pairs, GAP_KINDS + 1});
    Array<double> log_totals(pairs);
    float *match_counts = matches.mutable_data(), *gap_counts = gaps.mutable_data();
    double* totals = log_totals.mutable_data();
    {
        Unlocked unlocked;
        parallel_for<PairHmm>(pairs, family.useful_threads(threads), [&](PairHmm& hmm, int index) {
            auto& pair = family.pairs[index];
            totals[index] = count_events(hmm, family.sequences[pair.a], family.sequences[pair.b], family.model(pair),
                                         match_counts + index * codes * codes, gap_counts + index * (GAP_KINDS + 1));
        });
    }
    return py::make_tuple(matches, gaps, log_totals);
}

Array<int32_t> anchors_of(const Array<uint8_t>& a, const Array<uint8_t>& b, int states) {
    require_states(states);
    require(a.size() + b.size() < 1 << 30, "too long");
    Sequence first = vector_of(a), second = vector_of(b);
    std::vector<int32_t> table;
    {
        Unlocked unlocked;
        for (auto [i, j, length] : find_anchors(first, second, states)) table.insert(table.end(), {i, j, length});
    }
    return array_of(table).reshape(Shape{py::ssize_t(table.size() / 3), 3});
}

}  // namespace

void bind_hmm(py::module_& module) {
    module.attr("EMBEDDING") = int(EMBEDDING);
    module.attr("EXTENSION") = std::vector<float>(EXTENSION, EXTENSION + GAP_KINDS);
    py::class_<PairHmms>(module, "PairHmms")
        .def(py::init(&make_family))
        .def(py::init(&family_of_pairs))
        .def("align_by_panel", &align_by_panel)
        .def("expected_events", &expected_events)
        .def("in_context", &in_context)
        .def("context_loss", &context_loss);
    module.def("anchors", &anchors_of);
}

}  // namespace betaalign
