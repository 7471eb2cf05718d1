// Pair HMMs, anchors and consistency.
#include "bindings/arrays.hpp"
#include "decoder/cursors.hpp"
#include "hmm/consistency.hpp"
#include "hmm/counts.hpp"
#include "hmm/gradient.hpp"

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
        require_shape(profiles[row], {sequence.size(), family.states}, "each residue needs a share of each state");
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

template <class Links>
void require_tree(int rows, Links first, Links last) {
    require(last - first == rows - 1, "each join needs a pair");
    std::vector<int> parents(rows);
    std::iota(parents.begin(), parents.end(), 0);
    auto root = [&](int row) {
        require(row >= 0 && row < rows, "no such row");
        while (parents[row] != row) row = parents[row] = parents[parents[row]];
        return row;
    };
    for (; first != last; ++first) {
        const int a = root(first->a), b = root(first->b);
        require(a != b, "the joins must make a tree");
        parents[b] = a;
    }
}

template <class Fill>
py::tuple align_library(int threads, Fill fill) {
    std::vector<float> doubts;
    std::vector<std::vector<int>> places;
    std::vector<std::vector<float>> agreement;
    {
        Unlocked unlocked;
        const Library library = fill();
        LibraryAlignment alignment(library, threads);
        doubts = alignment.doubts();
        agreement = alignment.agreement(threads);
        places = std::move(alignment.places);
    }
    return py::make_tuple(arrays_of(places), array_of(doubts), arrays_of(agreement));
}

py::tuple align_by_consistency(const PairHmms& family, const Array<float>& weights, int threads) {
    const int rows = family.rows();
    require_shape(weights, {rows}, "each row needs a weight");
    require_between(weights, 1e-6, 1, "weights out of range");
    require(int(family.pairs.size()) >= rows - 1, "each join needs a pair");
    require_tree(rows, family.pairs.end() - (rows - 1), family.pairs.end());
    return align_library(family.useful_threads(threads), [&, row_weights = vector_of(weights)] {
        return consistency_library(family, row_weights, threads);
    });
}

py::tuple align_by_witnesses(const std::vector<Array<int32_t>>& witnesses, const std::vector<Array<float>>& masses,
                             const Array<int32_t>& links) {
    require(!witnesses.empty() && witnesses.size() == masses.size(), "each row needs its masses");
    require_shape(links, {ANY, 2}, "a join has two rows");
    Library library;
    for (py::ssize_t link = 0; link < links.shape(0); ++link)
        library.links.push_back({links.at(link, 0), links.at(link, 1), {}});
    require_tree(witnesses.size(), library.links.begin(), library.links.end());
    for (size_t row = 0; row < witnesses.size(); ++row) {
        require_shape(witnesses[row], {ANY, ANY}, "witnesses must be residues by any number");
        const py::ssize_t length = witnesses[row].shape(0), each = witnesses[row].shape(1);
        require_shape(masses[row], {length, each}, "each witness needs a mass");
        require_between(witnesses[row], 0, 1 << 26, "no such witness");
        require_between(masses[row], 0, 100, "masses out of range");
        library.rows.push_back({std::vector<Testimony>(length), 1});
        for (py::ssize_t cell = 0; cell < length * each; ++cell) {
            const Entry entry{witnesses[row].data()[cell], masses[row].data()[cell]};
            library.rows.back().residues[cell / each].push_back(entry);
            library.witnesses = std::max(library.witnesses, entry.place + 1);
        }
    }
    return align_library(1, [&] { return std::move(library); });
}

Array<int32_t> chain_of(const Array<int32_t>& mine, const Array<int32_t>& yours, const Array<float>& weights) {
    require_shape(mine, {weights.size()}, "each match needs a place on either side");
    require_shape(yours, {weights.size()}, "each match needs a place on either side");
    require_between(yours, 0, 1 << 28, "no such place");
    require_between(weights, 0, 1e9, "weights out of range");
    std::vector<Match> matches;
    int width = 0;
    for (py::ssize_t match = 0; match < weights.size(); ++match) {
        matches.push_back({mine.data()[match], yours.data()[match], weights.data()[match]});
        width = std::max(width, matches.back().yours + 1);
    }
    std::vector<int32_t> table;
    {
        Unlocked unlocked;
        sort_for_chain(matches);
        for (Match match : heaviest_chain(matches, width)) table.insert(table.end(), {match.mine, match.yours});
    }
    return array_of(table).reshape(Shape{py::ssize_t(table.size() / 2), 2});
}

PairHmms with_embeddings(PairHmms family, const std::vector<Array<float>>& embeddings, float substitution_weight) {
    require(int(embeddings.size()) == family.rows() && embeddings[0].ndim() == 2, "each sequence needs an embedding");
    const int channels = embeddings[0].shape(1);
    require(channels >= EMBEDDING && channels <= 512 && channels % 4 == 0, "the channels must come in fours");
    require(substitution_weight >= 0 && substitution_weight <= 1, "the residues' weight is out of range");
    for (int row = 0; row < family.rows(); ++row) {
        require_shape(embeddings[row], {family.length(row), channels}, "each residue needs an embedding");
        require_between(embeddings[row], -1e6, 1e6, "an embedding is out of range");
        family.sequences[row].embedding = vector_of(embeddings[row]);
    }
    Unlocked unlocked;
    for (float& odds : family.odds) odds = fast_exp(substitution_weight * rough_log(odds));
    return family;
}

PairHmms guided(PairHmms family, const std::vector<Array<int32_t>>& guides) {
    require(int(guides.size()) == family.rows(), "each sequence needs guides");
    for (int row = 0; row < family.rows(); ++row) {
        require_shape(guides[row], {family.length(row)}, "each residue needs a column, or -1");
        family.sequences[row].guides = vector_of(guides[row]);
    }
    return family;
}

PairHmms with_breaks(PairHmms family, const std::vector<std::vector<int>>& breaks) {
    require(int(breaks.size()) == family.rows(), "each sequence needs its breaks");
    for (int row = 0; row < family.rows(); ++row) {
        require_breaks(breaks[row], family.length(row));
        family.sequences[row].breaks = breaks[row];
    }
    return family;
}

PairHmms near_diagonal(PairHmms family, int reach) {
    require(reach > 0 && reach < 1 << 22, "the reach is out of range");
    family.reach = reach;
    return family;
}

PairHmms among(const PairHmms& family, const std::vector<int>& rows) {
    require(rows.size() >= 2 && rises(rows), "two or more rows must be given, rising");
    require(rows.front() >= 0 && rows.back() < family.rows(), "no such row");
    PairHmms part{{}, {}, family.odds, family.codes, family.states, family.complete, family.reach};
    std::vector<int> places(family.rows(), -1);
    for (int row : rows) {
        places[row] = part.rows();
        part.sequences.push_back(family.sequences[row]);
    }
    for (auto [a, b, table, weight] : family.pairs)
        if (places[a] >= 0 && places[b] >= 0) part.pairs.push_back({places[a], places[b], table, weight});
    return part;
}

py::list guides_through(PairHmms family, int centre, float sure, int threads) {
    require(family.complete && centre >= 0 && centre < family.rows(), "no such row");
    require(sure > 0.5, "a guide must be more likely than not");
    std::vector<std::vector<int>> guides;
    {
        Unlocked unlocked;
        for (auto pair : std::exchange(family.pairs, {})) {
            if (pair.a == centre) std::swap(pair.a, pair.b);
            if (pair.b == centre) family.pairs.push_back(pair);
        }
        guides = star_guides(family, sure, threads);
    }
    return arrays_of(guides);
}

py::tuple embedding_loss(const PairHmms& family, const std::vector<Array<int32_t>>& columns, float tilt) {
    const int channels = family.sequences[0].channels();
    require(channels > 0, "the family has no embeddings");
    require(int(columns.size()) == family.rows(), "each sequence needs its columns");
    require(tilt >= 1 && tilt <= 1e5, "the tilt is out of range");
    std::vector<std::vector<int>> labels;
    std::vector<size_t> starts{0};
    for (int row = 0; row < family.rows(); ++row) {
        require_shape(columns[row], {family.length(row)}, "each residue needs a column");
        require_between(columns[row], Truth::FOREIGN, 1 << 30, "no such column");
        labels.push_back(vector_of(columns[row]));
        starts.push_back(starts.back() + family.length(row));
    }
    auto gradient = zeros<float>({py::ssize_t(starts.back()), channels});
    float* out = gradient.mutable_data();
    double loss = 0;
    {
        Unlocked unlocked;
        PairHmm hmm;
        for (auto& pair : family.pairs) {
            const auto &mine = labels[pair.a], &yours = labels[pair.b];
            loss += add_loss(hmm, family.sequences[pair.a], family.sequences[pair.b], family.model(pair),
                             {partners_of(mine, yours), partners_of(yours, mine), tilt},
                             out + starts[pair.a] * channels, out + starts[pair.b] * channels);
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
        const std::vector<RowTables> tables = family.tables();
        parallel_for<PairHmm>(pairs, family.useful_threads(threads), [&](PairHmm& hmm, int index) {
            auto& pair = family.pairs[index];
            totals[index] = count_events(hmm, tables[pair.a], tables[pair.b], family.model(pair),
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
    module.attr("UNKNOWN") = Truth::UNKNOWN;
    module.attr("FOREIGN") = Truth::FOREIGN;
    module.attr("EXTENSION") = std::vector<float>(EXTENSION, EXTENSION + GAP_KINDS);
    py::class_<PairHmms>(module, "PairHmms")
        .def(py::init(&make_family))
        .def(py::init(&family_of_pairs))
        .def("align_by_consistency", &align_by_consistency)
        .def("among", &among)
        .def("expected_events", &expected_events)
        .def("guides_through", &guides_through)
        .def("guided", &guided)
        .def("near_diagonal", &near_diagonal)
        .def("with_breaks", &with_breaks)
        .def("with_embeddings", &with_embeddings)
        .def("embedding_loss", &embedding_loss);
    module.def("align_by_witnesses", &align_by_witnesses);
    module.def("anchors", &anchors_of);
    module.def("heaviest_chain", &chain_of);
}

}  // namespace betaalign
