// The decoder's network, its samples and their lattice.
#include "bindings/arrays.hpp"
#include "decoder/progressive.hpp"
#include "decoder/rescoring.hpp"
#include "decoder/sampler.hpp"

namespace betaalign {
namespace {

PairwisePosteriors make_pairwise(const PairHmms& family, const Array<float>& weights, const Array<float>& traits,
                                 int threads) {
    require(family.complete, "every pair needs a model");
    require_shape(weights, {family.rows()}, "each row needs a weight");
    require_between(weights, 0, 1, "weights out of range");
    require_shape(traits, {family.rows(), family.rows(), ANY}, "each pair needs traits");
    auto row_weights = vector_of(weights), pair_traits = vector_of(traits);
    Unlocked unlocked;
    return PairwisePosteriors(family, row_weights, std::move(pair_traits), threads);
}

Array<float> dense_posteriors(const PairwisePosteriors& pairwise, int a, int b, bool consistent) {
    require(a != b && std::min(a, b) >= 0 && std::max(a, b) < pairwise.rows(), "no such pair");
    auto table = zeros<float>({pairwise.family.length(a), pairwise.family.length(b)});
    for (int mine = 0; mine < table.shape(0); ++mine)
        for (auto [yours, probability] : pairwise.posteriors(a, b, consistent)[mine])
            table.mutable_at(mine, yours) = probability;
    return table;
}

// Calls visit(column, cursors) before each column of an alignment, given as columns by rows.
template <class Visit>
void walk(const PairwisePosteriors& pairwise, const Array<bool>& present, Visit visit) {
    require_shape(present, {ANY, pairwise.rows()}, "each row needs a token in each column");
    require(pairwise.has_features(), "the pairs have no features");
    Cursors cursors(pairwise.rows());
    for (int column = 0; column < present.shape(0); ++column) {
        Pattern pattern = 0;
        for (int row = 0; row < pairwise.rows(); ++row) pattern |= Pattern(present.at(column, row)) << row;
        require(pattern && !(pattern & ~pairwise.unfinished(cursors)), "not an alignment of this family");
        visit(column, cursors);
        cursors.advance(pattern);
    }
}

Array<float> doubts_along(const PairwisePosteriors& pairwise, const Array<bool>& present) {
    std::vector<float> doubts;
    walk(pairwise, present, [&](int, const Cursors& cursors) { doubts.push_back(pairwise.doubt(cursors)); });
    return array_of(doubts);
}

Array<float> features_along(const PairwisePosteriors& pairwise, const Array<bool>& present, const Array<bool>& chosen) {
    require(present.ndim() == 2 && chosen.ndim() == 1 && chosen.size() == present.shape(0),
            "each column is chosen or not");
    const int rows = pairwise.rows();
    auto features = zeros<float>(
        {std::count(chosen.data(), chosen.data() + chosen.size(), true), rows, rows, pairwise.feature_count});
    int filled = 0;
    walk(pairwise, present, [&](int column, const Cursors& cursors) {
        if (!chosen.at(column)) return;
        for (size_t index = 0; index < pairwise.family.pairs.size(); ++index) {
            int a = pairwise.family.pairs[index].a, b = pairwise.family.pairs[index].b;
            pairwise.features(index, cursors, features.mutable_data(filled, a, b), features.mutable_data(filled, b, a));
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

py::tuple sample(const PairwisePosteriors& pairwise, const Network& network, int count, uint64_t seed,
                 float least_doubt) {
    require(pairwise.has_features() && network.embed.inputs == pairwise.feature_count,
            "the network reads other features");
    require(count > 0 && least_doubt <= 1, "sampling options out of range");
    Lattice lattice;
    {
        Unlocked unlocked;
        lattice = Sampler(pairwise, network, seed, least_doubt).sample(count);
    }
    return py::make_tuple(array_of(lattice.cursors).reshape(Shape{-1, pairwise.rows()}), array_of(lattice.sources),
                          array_of(lattice.targets), array_of(lattice.counts), array_of(lattice.log_probabilities));
}

Graph make_graph(const Array<int32_t>& sources, const Array<int32_t>& targets, const py::array& per_edge) {
    const int edges = sources.size();
    require(edges > 0, "a graph needs an edge");
    for (const py::array& array : {py::array(sources), py::array(targets), per_edge})
        require(array.ndim() > 0 && array.shape(0) == edges, "edges differ in number");
    for (auto& ends : {sources, targets}) {
        require_shape(ends, {edges}, "edges differ in number");
        require_between(ends, 0, edges, "no such node");
    }
    std::vector<bool> left(edges + 1);
    for (int edge = 0; edge < edges; ++edge) {
        left[sources.data()[edge]] = true;
        require(!left[targets.data()[edge]], "edges are out of order");
    }
    return {sources.data(), targets.data(), edges, edges + 1};
}

void require_places(const PairwisePosteriors& pairwise, const Array<int32_t>& columns) {
    require_shape(columns, {ANY, pairwise.rows()}, "each row needs a place in each column");
    for (py::ssize_t cell = 0; cell < columns.size(); ++cell)
        require(columns.data()[cell] < pairwise.family.length(cell % pairwise.rows()), "no such residue");
}

Array<float> agreement_of(const PairwisePosteriors& pairwise, const Array<int32_t>& columns) {
    require_places(pairwise, columns);
    const int rows = pairwise.rows();
    auto agreement = zeros<float>({columns.shape(0), rows});
    float* out = agreement.mutable_data();
    Unlocked unlocked;
    for (py::ssize_t cell = 0; cell < columns.size(); ++cell)
        if (columns.data()[cell] >= 0) out[cell] = pairwise.agreement(columns.data() + cell / rows * rows, cell % rows);
    return agreement;
}

Array<float> support_of(const PairwisePosteriors& pairwise, const Array<int32_t>& columns) {
    require_places(pairwise, columns);
    const int rows = pairwise.rows(), count = columns.shape(0);
    Array<float> support(Shape{count, 4});
    float* out = support.mutable_data();
    Unlocked unlocked;
    for (int column = 0; column < count; ++column) {
        const auto values = pairwise.support(columns.data() + size_t(column) * rows);
        out = std::copy(values.begin(), values.end(), out);
    }
    return support;
}

Array<uint32_t> progressive(const PairwisePosteriors& pairwise, const Array<double>& distances) {
    require_shape(distances, {pairwise.rows(), pairwise.rows()}, "each pair needs a distance");
    auto table = vector_of(distances);
    Progressive::Columns columns;
    {
        Unlocked unlocked;
        columns = Progressive(pairwise).align(table);
    }
    return array_of(columns);
}

Evolution make_evolution(const Array<float>& membership, const Array<float>& frequencies,
                         const std::pair<Array<float>, Array<float>>& spectrum, const Array<float>& odds,
                         const Array<float>& distances, const std::array<float, 3>& indel_rates) {
    const auto& [rates, vectors] = spectrum;
    const int states = frequencies.size(), grid = distances.size();
    require_states(states);
    require_shape(membership, {ANY, states}, "each code needs its states");
    require_shape(rates, {states}, "each state needs a rate");
    require_shape(vectors, {states, states}, "each state needs a vector");
    const int codes = membership.shape(0);
    require(grid > 0, "there are no distances");
    require_shape(odds, {grid, codes, codes}, "each distance needs odds");
    return {{states, vector_of(frequencies), vector_of(rates), vector_of(vectors)},
            codes,
            vector_of(membership),
            vector_of(odds),
            vector_of(distances),
            indel_rates};
}

// Each edge's source, target and column, and a bit for each row that has not begun there, or has ended.
using Edges = std::tuple<Array<int32_t>, Array<int32_t>, Array<int32_t>, Array<uint32_t>>;

Array<double> tree_scores(const Evolution& evolution, const Edges& edges, const Array<uint8_t>& codes,
                          const Array<int32_t>& best, int trees, uint64_t seed) {
    const auto& [sources, targets, column_of_edge, at_an_end] = edges;
    Graph graph = make_graph(sources, targets, column_of_edge);
    require(trees > 0, "there are no trees");
    require(codes.ndim() == 2 && codes.shape(0) >= 2 && codes.shape(0) <= MAX_ROWS, "a family has 2 to 32 sequences");
    require_between(codes, 0, evolution.gap, "no such code");
    require_shape(column_of_edge, {graph.edges}, "each edge needs a column");
    require_shape(at_an_end, {graph.edges}, "each edge needs its rows at an end");
    for (auto& columns : {column_of_edge, best}) require_between(columns, 0, codes.shape(1) - 1, "no such column");
    Candidates candidates{graph,          column_of_edge.data(), at_an_end.data(),
                          codes.data(),   int(codes.shape(0)),   int(codes.shape(1)),
                          vector_of(best)};
    Array<double> scores(Shape{trees, graph.edges});
    double* out = scores.mutable_data();
    Unlocked unlocked;
    score_on_trees(candidates, evolution, trees, seed, out);
    return scores;
}

}  // namespace

void bind_decoder(py::module_& module) {
    module.attr("CURSOR_FEATURES") = CURSOR_FEATURES;
    module.attr("HEADS") = HEADS;
    py::class_<Network>(module, "Network")
        .def(py::init(&make_network))
        .def_property_readonly("feature_count", [](const Network& network) { return network.embed.inputs; })
        .def("logits", &logits_of);
    py::class_<PairwisePosteriors>(module, "PairwisePosteriors")
        .def(py::init(&make_pairwise))
        .def_readonly("sharpness", &PairwisePosteriors::sharpness)
        .def("support", &support_of)
        .def("agreement", &agreement_of)
        .def("progressive", &progressive)
        .def("posteriors", &dense_posteriors)
        .def("doubts", &doubts_along)
        .def("features", &features_along)
        .def("sample", &sample);
    py::class_<Evolution>(module, "Evolution").def(py::init(&make_evolution)).def("tree_scores", &tree_scores);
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

}  // namespace betaalign
