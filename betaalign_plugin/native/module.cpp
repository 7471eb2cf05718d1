// The boundary with Python: checks every argument, then works without the GIL. See _kernel.pyi.
#include "arrays.hpp"
#include "distances.hpp"
#include "folding.hpp"
#include "gradient.hpp"
#include "panel.hpp"
#include "progressive.hpp"
#include "rescoring.hpp"
#include "sampler.hpp"

using namespace betaalign;

namespace {

Family family_of_pairs(const std::vector<Array<uint8_t>>& sequences, const std::vector<Array<float>>& profiles,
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
    Family family{{}, {}, vector_of(odds), int(odds.shape(1)), int(profiles[0].shape(1)), false};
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

Family make_family(const std::vector<Array<uint8_t>>& sequences, const std::vector<Array<float>>& profiles,
                   const Array<float>& odds, const Array<int32_t>& tables, const Array<float>& gap_weights) {
    require(sequences.size() >= 2 && sequences.size() <= MAX_ROWS, "a family has 2 to 32 sequences");
    std::vector<int32_t> paired;
    for (int a = 0; a < int(sequences.size()); ++a)
        for (int b = a + 1; b < int(sequences.size()); ++b) paired.insert(paired.end(), {a, b});
    Family family =
        family_of_pairs(sequences, profiles, odds, tables, gap_weights, array_of(paired).reshape(Shape{-1, 2}));
    family.complete = true;
    return family;
}

py::tuple align_by_panel(const Family& family, const Array<float>& weights, int threads) {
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

Family in_context(Family family, const std::vector<Array<float>>& contexts, float letter_weight) {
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

py::tuple context_loss(const Family& family, const Array<bool>& present) {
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

Folding make_folding(const Array<float>& pairs) {
    require(
        pairs.ndim() == 2 && pairs.size() > 0 && pairs.shape(0) < 1 << 16 && pairs.shape(1) <= Folding::LONGEST_SPAN,
        "too many pairs, or none");
    require_between(pairs, 0, Folding::HEAVIEST_PAIR, "weights out of range");
    Unlocked unlocked;
    return Folding(pairs.data(), pairs.shape(0), pairs.shape(1));
}

Array<float> pair_probabilities(const Array<float>& pairs) {
    Folding folding = make_folding(pairs);
    auto table = zeros<float>({pairs.shape(0), pairs.shape(1)});
    float* out = table.mutable_data();
    {
        Unlocked unlocked;
        folding.probabilities(out);
    }
    return table;
}

py::tuple expected_events(const Family& family, int threads) {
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

Lookahead make_lookahead(const Family& family, const Array<float>& weights, const Array<float>& traits, int threads) {
    require(family.complete, "every pair needs a model");
    require_shape(weights, {family.rows()}, "each row needs a weight");
    require_between(weights, 0, 1, "weights out of range");
    require_shape(traits, {family.rows(), family.rows(), ANY}, "each pair needs traits");
    auto row_weights = vector_of(weights), pair_traits = vector_of(traits);
    Unlocked unlocked;
    return Lookahead(family, row_weights, std::move(pair_traits), threads);
}

Array<float> dense_posteriors(const Lookahead& lookahead, int a, int b, bool consistent) {
    require(a != b && std::min(a, b) >= 0 && std::max(a, b) < lookahead.rows(), "no such pair");
    auto table = zeros<float>({lookahead.family.length(a), lookahead.family.length(b)});
    for (int mine = 0; mine < table.shape(0); ++mine)
        for (auto [yours, probability] : lookahead.posteriors(a, b, consistent)[mine])
            table.mutable_at(mine, yours) = probability;
    return table;
}

// Calls visit(column, cursors) before each column of an alignment, given as columns by rows.
template <class Visit>
void walk(const Lookahead& lookahead, const Array<bool>& present, Visit visit) {
    require_shape(present, {ANY, lookahead.rows()}, "each row needs a token in each column");
    Cursors cursors(lookahead.rows());
    for (int column = 0; column < present.shape(0); ++column) {
        Pattern pattern = 0;
        for (int row = 0; row < lookahead.rows(); ++row) pattern |= Pattern(present.at(column, row)) << row;
        require(pattern && !(pattern & ~lookahead.unfinished(cursors)), "not an alignment of this family");
        visit(column, cursors);
        cursors.advance(pattern);
    }
}

Array<float> doubts_along(const Lookahead& lookahead, const Array<bool>& present) {
    std::vector<float> doubts;
    walk(lookahead, present, [&](int, const Cursors& cursors) { doubts.push_back(lookahead.doubt(cursors)); });
    return array_of(doubts);
}

Array<float> features_along(const Lookahead& lookahead, const Array<bool>& present, const Array<bool>& chosen) {
    require(present.ndim() == 2 && chosen.ndim() == 1 && chosen.size() == present.shape(0),
            "each column is chosen or not");
    const int rows = lookahead.rows();
    auto features = zeros<float>(
        {std::count(chosen.data(), chosen.data() + chosen.size(), true), rows, rows, lookahead.feature_count});
    int filled = 0;
    walk(lookahead, present, [&](int column, const Cursors& cursors) {
        if (!chosen.at(column)) return;
        for (size_t index = 0; index < lookahead.family.pairs.size(); ++index) {
            int a = lookahead.family.pairs[index].a, b = lookahead.family.pairs[index].b;
            lookahead.features(index, cursors, features.mutable_data(filled, a, b),
                               features.mutable_data(filled, b, a));
        }
        ++filled;
    });
    return features;
}

Network make_network(const std::map<std::string, Array<float>>& tensors) {
    auto tensor = [&](const std::string& name, const Shape& shape) {
        require(tensors.count(name), "a layer is missing");
        require_shape(tensors.at(name), shape, "a layer has the wrong shape");
        return tensors.at(name);
    };
    auto dense = [&](const std::string& name, int inputs, int outputs) {
        auto weight = tensor(name + ".weight", {outputs, inputs});
        Dense layer{
            int(weight.shape(1)), int(weight.shape(0)), {}, vector_of(tensor(name + ".bias", {weight.shape(0)}))};
        require(layer.outputs > 0 && layer.outputs <= 1024 && layer.outputs % WIDTH_UNIT == 0,
                "a layer has an unsupported width");
        for (int input = 0; input < layer.inputs; ++input)
            for (int output = 0; output < layer.outputs; ++output)
                layer.weight.push_back(weight.data()[output * layer.inputs + input]);
        return layer;
    };
    Network network{dense("embed", ANY, ANY), {}, dense("own", ANY, ANY), {}, {}, tensor("verdict.bias", {1}).at(0)};
    const int pair = network.embed.outputs, row = network.own.outputs;
    require(network.own.inputs == row, "a layer has the wrong shape");
    network.others = dense("others", HEADS * pair, row);
    network.verdict = vector_of(tensor("verdict.weight", {1, row}));
    for (std::string name; tensors.count((name = "rounds." + std::to_string(network.rounds.size())) + ".mix.weight");)
        network.rounds.push_back({dense(name + ".gather", HEADS * pair, row), dense(name + ".update", row, row),
                                  dense(name + ".scatter", row, 2 * pair), dense(name + ".mix", pair, pair)});
    require(int(network.rounds.size() + 1) * HEADS <= pair, "too many rounds");
    return network;
}

Array<float> logits_of(const Network& network, const Array<float>& features, const Array<bool>& tokens) {
    const int rows = tokens.size();
    require(tokens.ndim() == 1 && rows > 0 && tokens.size() <= MAX_ROWS, "a column has 1 to 32 tokens");
    require_shape(features, {rows, rows, network.embed.inputs}, "the network reads other features");
    Reading reading(network, rows);
    reading.read([&](float* table) {
        vectorised([&](auto lanes) { network.embed.add(features.data(), table, rows * rows, lanes); });
    });
    std::vector<float> logits;
    Pattern residues = 0;
    for (int row = 0; row < rows; ++row) {
        logits.push_back(reading.logit(row, residues));
        residues |= Pattern(tokens.at(row)) << row;
    }
    return array_of(logits);
}

py::tuple sample(const Lookahead& lookahead, const Network& network, int count, uint64_t seed, float least_doubt) {
    require(network.embed.inputs == lookahead.feature_count, "the network reads other features");
    require(count > 0 && least_doubt <= 1, "sampling options out of range");
    Lattice lattice;
    {
        Unlocked unlocked;
        lattice = Sampler(lookahead, network, seed, least_doubt).sample(count);
    }
    return py::make_tuple(array_of(lattice.cursors).reshape(Shape{-1, lookahead.rows()}), array_of(lattice.sources),
                          array_of(lattice.targets), array_of(lattice.counts), array_of(lattice.log_probabilities));
}

Graph make_graph(const Array<int32_t>& sources, const Array<int32_t>& targets, const py::array& per_edge) {
    const int edges = sources.size();
    require(edges > 0, "a graph needs an edge");
    for (const py::array& array : {py::array(sources), py::array(targets), per_edge})
        require(array.ndim() > 0 && array.shape(0) == edges, "edges differ in number");
    for (auto& ends : {sources, targets})
        require_shape(ends, {edges}, "edges differ in number"), require_between(ends, 0, edges, "no such node");
    std::vector<bool> left(edges + 1);
    for (int edge = 0; edge < edges; ++edge) {
        left[sources.data()[edge]] = true;
        require(!left[targets.data()[edge]], "edges are out of order");
    }
    return {sources.data(), targets.data(), edges, edges + 1};
}

Array<float> support_of(const Lookahead& lookahead, const Array<int32_t>& columns) {
    const int rows = lookahead.rows();
    require_shape(columns, {ANY, rows}, "each row needs a place in each column");
    for (py::ssize_t cell = 0; cell < columns.size(); ++cell)
        require(columns.data()[cell] < lookahead.family.length(cell % rows), "no such letter");
    const int count = columns.shape(0);
    Array<float> support(Shape{count, 4});
    float* out = support.mutable_data();
    Unlocked unlocked;
    for (int column = 0; column < count; ++column) {
        auto [together, weakest, apart, strongest] = lookahead.support(columns.data() + size_t(column) * rows);
        *out++ = together, *out++ = weakest, *out++ = apart, *out++ = strongest;
    }
    return support;
}

Array<uint32_t> progressive(const Lookahead& lookahead, const Array<double>& distances) {
    require_shape(distances, {lookahead.rows(), lookahead.rows()}, "each pair needs a distance");
    auto table = vector_of(distances);
    Progressive::Columns columns;
    {
        Unlocked unlocked;
        columns = Progressive(lookahead).align(table);
    }
    return array_of(columns);
}

Array<double> tree_scores(const Array<int32_t>& sources, const Array<int32_t>& targets,
                          const Array<int32_t>& column_of_edge, const Array<uint32_t>& at_an_end,
                          const Array<uint8_t>& codes, const Array<int32_t>& best, const Array<float>& membership,
                          const Array<float>& frequencies, const Array<float>& rates, const Array<float>& vectors,
                          const Array<float>& odds, const Array<float>& distances,
                          const std::array<float, 3>& indel_rates, int trees, uint64_t seed) {
    Graph graph = make_graph(sources, targets, column_of_edge);
    const int states = frequencies.size(), grid = distances.size();
    require_states(states);
    require_shape(membership, {ANY, states}, "each code needs its states");
    require_shape(rates, {states}, "each state needs a rate");
    require_shape(vectors, {states, states}, "each state needs a vector");
    const int letters = membership.shape(0);
    require(grid > 0 && trees > 0, "no distances or no trees");
    require_shape(odds, {grid, letters, letters}, "each distance needs odds");
    require(codes.ndim() == 2 && codes.shape(0) >= 2 && codes.shape(0) <= MAX_ROWS, "a family has 2 to 32 sequences");
    require_between(codes, 0, letters, "no such code");
    require_shape(column_of_edge, {graph.edges}, "each edge needs a column");
    require_shape(at_an_end, {graph.edges}, "each edge needs its rows at an end");
    for (auto& columns : {column_of_edge, best}) require_between(columns, 0, codes.shape(1) - 1, "no such column");
    Candidates candidates{graph,          column_of_edge.data(), at_an_end.data(),
                          codes.data(),   int(codes.shape(0)),   int(codes.shape(1)),
                          vector_of(best)};
    Evolution evolution{{states, vector_of(frequencies), vector_of(rates), vector_of(vectors)},
                        letters,
                        vector_of(membership),
                        vector_of(odds),
                        vector_of(distances),
                        indel_rates};
    Array<double> scores(Shape{trees, graph.edges});
    double* out = scores.mutable_data();
    Unlocked unlocked;
    score_on_trees(candidates, evolution, trees, seed, out);
    return scores;
}

Array<int32_t> anchors_of(const Array<uint8_t>& a, const Array<uint8_t>& b, int states, double chance_hits) {
    require_states(states);
    require(chance_hits > 0 && a.size() + b.size() < 1 << 30, "too long, or no hits allowed");
    Sequence first = vector_of(a), second = vector_of(b);
    std::vector<int32_t> table;
    {
        Unlocked unlocked;
        for (auto [i, j, length] : find_anchors(first, second, states, chance_hits))
            table.insert(table.end(), {i, j, length});
    }
    return array_of(table).reshape(Shape{py::ssize_t(table.size() / 3), 3});
}

Array<float> distances_of(const std::vector<Array<uint8_t>>& rows, const std::vector<Array<uint8_t>>& seeds, int states,
                          int threads) {
    require_states(states);
    std::vector<Sequence> copies[2];
    for (int side : {0, 1})
        for (auto& sequence : side ? seeds : rows) copies[side].push_back(vector_of(sequence));
    Array<float> table(Shape{py::ssize_t(rows.size()), py::ssize_t(seeds.size())});
    float* out = table.mutable_data();
    Unlocked unlocked;
    rough_distances(copies[0], copies[1], states, threads, out);
    return table;
}

Array<int32_t> cluster(const Array<double>& distances) {
    require(distances.ndim() == 2 && distances.shape(0) == distances.shape(1) && distances.size() > 1,
            "distances must be square");
    require_between(distances, 0, 1e9, "distances out of range");
    auto table = vector_of(distances);
    std::vector<int32_t> joins;
    {
        Unlocked unlocked;
        joins = rooted_joins(join_neighbours(std::move(table), distances.shape(0), 0), distances.shape(0));
    }
    return array_of(joins).reshape(Shape{py::ssize_t(joins.size() / 2), 2});
}

}  // namespace

PYBIND11_MODULE(_kernel, module) {
    module.attr("CURSOR_FEATURES") = CURSOR_FEATURES;
    module.attr("EMBEDDING") = int(EMBEDDING);
    module.attr("LONGEST_SPAN") = Folding::LONGEST_SPAN;
    module.attr("HEADS") = HEADS;
    module.attr("EXTENSION") = std::vector<float>(EXTENSION, EXTENSION + GAP_KINDS);
    module.def("limit_lanes", [](int lanes) {
        return active_lanes = lanes >= 16 ? supported_lanes() : lanes >= 8 ? std::min(8, supported_lanes()) : 4;
    });

    py::class_<Family>(module, "Family")
        .def(py::init(&make_family))
        .def(py::init(&family_of_pairs))
        .def("align_by_panel", &align_by_panel)
        .def("expected_events", &expected_events)
        .def("in_context", &in_context)
        .def("context_loss", &context_loss);
    py::class_<Network>(module, "Network")
        .def(py::init(&make_network))
        .def_property_readonly("feature_count", [](const Network& network) { return network.embed.inputs; })
        .def("logits", &logits_of);
    py::class_<Lookahead>(module, "Lookahead")
        .def(py::init(&make_lookahead))
        .def_readonly("sharpness", &Lookahead::sharpness)
        .def("support", &support_of)
        .def("progressive", &progressive)
        .def("posteriors", &dense_posteriors)
        .def("doubts", &doubts_along)
        .def("features", &features_along)
        .def("sample", &sample);

    module.def("pair_probabilities", &pair_probabilities);
    module.def("log_structures", [](const Array<float>& pairs) { return make_folding(pairs).log_total(); });
    module.def("anchors", &anchors_of);
    module.def("distances", &distances_of);
    module.def("cluster", &cluster);
    module.def("tree_scores", &tree_scores);
    module.def("edge_posteriors",
               [](const Array<int32_t>& sources, const Array<int32_t>& targets, const Array<double>& scores) {
                   Graph graph = make_graph(sources, targets, scores);
                   require_shape(scores, {graph.edges}, "each edge needs a score");
                   Array<double> posteriors(graph.edges);
                   double log_total = edge_posteriors(graph, scores.data(), posteriors.mutable_data());
                   return py::make_tuple(posteriors, log_total);
               });
    module.def("heaviest_path",
               [](const Array<int32_t>& sources, const Array<int32_t>& targets, const Array<double>& weights) {
                   Graph graph = make_graph(sources, targets, weights);
                   require_shape(weights, {graph.edges}, "each edge needs a weight");
                   return array_of(heaviest_path(graph, weights.data()));
               });
}
