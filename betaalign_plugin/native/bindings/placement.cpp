// Placing sequences on a backbone.
#include "bindings/arrays.hpp"
#include "placement/placer.hpp"

namespace betaalign {
namespace {

// A sequence's codes, the cursors of its breaks, and its embedding, which may be empty.
using Given = std::tuple<Array<uint8_t>, std::vector<int>, Array<float>>;
// That, with each residue's column and its certainty.
using GivenMember = std::tuple<Given, Array<int32_t>, Array<float>>;

// Each query's matches, as three arrays, with the residues of all queries numbered end to end.
py::tuple table_of(const std::vector<std::vector<Match>>& matches, const std::vector<int>& starts) {
    std::vector<int> residues, columns;
    std::vector<float> probabilities;
    for (size_t query = 0; query < matches.size(); ++query)
        for (auto [residue, column, probability] : matches[query]) {
            residues.push_back(starts[query] + residue);
            columns.push_back(column);
            probabilities.push_back(probability);
        }
    return py::make_tuple(array_of(residues), array_of(columns), array_of(probabilities));
}

struct BoundPlacer {
    int codes, states, channels = 0;
    bool is_adding;
    std::unique_ptr<Backbone> backbone;
    std::unique_ptr<Placer> placer;

    BoundPlacer(const std::vector<GivenMember>& given, int width, const Array<float>& shares,
                const Array<int32_t>& phases, int threads) {
        require(shares.ndim() == 2 && shares.shape(0) <= 256, "shares must be codes by states");
        codes = shares.shape(0);
        states = shares.shape(1);
        require_states(states);
        require(states < codes, "a state has no code");
        require_between(shares, 0, 1, "shares out of range");
        require(!given.empty() && width < 1 << 28, "a backbone needs a row, and fewer columns");
        require(!phases.size() || phases.size() == width, "each column needs a phase, or none does");
        for (auto& member : given)
            if (auto& embedding = std::get<2>(std::get<0>(member)); embedding.size() && embedding.ndim() == 2)
                channels = embedding.shape(1);
        require(!channels || (channels >= EMBEDDING && channels <= 512), "too few or too many channels");
        std::vector<Member> members;
        for (auto& [sequence, columns, certainty] : given) {
            members.push_back({row_of(sequence), vector_of(columns), vector_of(certainty)});
            require_shape(columns, {members.back().row.length()}, "each residue needs a column");
            require_between(columns, 0, width - 1, "no such column");
            require(rises(members.back().columns), "columns must rise");
            require_shape(certainty, {columns.size()}, "each residue needs a certainty");
            require_between(certainty, 0, 1, "a certainty is out of range");
        }
        is_adding = phases.size();
        auto table = vector_of(shares);
        auto frames = vector_of(phases);
        Unlocked unlocked;
        backbone = std::make_unique<Backbone>(std::move(members), width, std::move(table), states, threads);
        placer = std::make_unique<Placer>(*backbone, std::move(frames));
    }

    Row row_of(const Given& given) const {
        auto& [sequence, breaks, embedding] = given;
        require(sequence.ndim() == 1 && sequence.size() > 0, "a sequence is empty");
        require_between(sequence, 0, codes - 1, "a code has no odds");
        require_breaks(breaks, sequence.size());
        if (embedding.size()) require_shape(embedding, {sequence.size(), channels}, "each residue needs an embedding");
        require_between(embedding, -1e6, 1e6, "an embedding is out of range");
        return {vector_of(sequence), {}, vector_of(embedding), breaks};
    }

    py::tuple place(const std::vector<Given>& given, const Array<int32_t>& relatives, const Array<float>& weights,
                    const Array<int32_t>& own_rows, const Array<bool>& in_doubt, const Array<float>& odds,
                    const Array<int32_t>& tables, const Array<float>& gap_weights, uint64_t seed, int threads) {
        const int count = given.size(), rows = backbone->members.size();
        require_shape(relatives, {count, ANY}, "each query needs relatives");
        require_between(relatives, 0, rows - 1, "no such row");
        const int most = relatives.shape(1);
        require_shape(weights, {count, most + 1}, "each relative needs a weight, and then the family");
        require_between(weights, 0, 1, "weights out of range");
        require_shape(own_rows, {count}, "each query needs its own row, or -1");
        require_between(own_rows, -1, rows - 1, "no such row");
        require_shape(in_doubt, {count}, "each query is in doubt or not");
        require_shape(odds, {ANY, codes, codes}, "odds must be square tables");
        require_between(odds, 1e-9, 1e6, "odds out of range");
        require_shape(tables, {count}, "each query needs a table");
        require_between(tables, 0, odds.shape(0) - 1, "no such table");
        require_shape(gap_weights, {count, GAP_KINDS + 1}, "each query needs four gap weights");
        require_between(gap_weights, 1e-9, 1, "gap weights out of range");
        std::vector<Query> queries;
        std::vector<int> starts{0};
        for (int query = 0; query < count; ++query) {
            require(weights.at(query, most) >= 1e-3f, "the family needs a weight");
            Row row = row_of(given[query]);
            const int used = std::max<int>(row.channels(), EMBEDDING);
            const bool has_reference = is_adding && row.embedding.empty();
            Kin kin{{},
                    weights.at(query, most),
                    own_rows.at(query),
                    in_doubt.at(query),
                    used,
                    has_reference,
                    gap_weights.at(query, SHORT_GAP)};
            for (int k = 0; k < most; ++k)
                if (weights.at(query, k) > 0) kin.relatives.push_back({relatives.at(query, k), weights.at(query, k)});
            const PairModel model{odds.data(tables.at(query)), codes, states, gap_weights.data(query)};
            queries.push_back({std::move(row), std::move(kin), model, seed ? (seed << 20 ^ query) << 24 | 1 : 0});
            require(starts.back() < (1 << 30) - queries.back().row.length(), "too many residues");
            starts.push_back(starts.back() + queries.back().row.length());
        }
        return placed(queries, starts, threads);
    }

private:
    py::tuple placed(const std::vector<Query>& queries, const std::vector<int>& starts, int threads) {
        Array<int32_t> columns(starts.back());
        Array<float> posterior(starts.back()), inherited(starts.back());
        const auto out = std::tuple(columns.mutable_data(), posterior.mutable_data(), inherited.mutable_data());
        std::vector<double> log_odds(queries.size());
        std::vector<std::vector<Match>> rivals(queries.size()), passed_over(queries.size());
        {
            Unlocked unlocked;
            parallel_for<PairHmm>(queries.size(), threads, [&](PairHmm& hmm, int query) {
                Placement found = placer->place(hmm, queries[query]);
                std::copy(found.columns.begin(), found.columns.end(), std::get<0>(out) + starts[query]);
                std::copy(found.posterior.begin(), found.posterior.end(), std::get<1>(out) + starts[query]);
                std::copy(found.inherited.begin(), found.inherited.end(), std::get<2>(out) + starts[query]);
                log_odds[query] = found.log_odds;
                passed_over[query] = found.passed_over();
                rivals[query] = std::move(found.rivals);
            });
        }
        return py::make_tuple(columns, posterior, inherited, array_of(log_odds), table_of(rivals, starts),
                              table_of(passed_over, starts));
    }
};

Array<int32_t> column_counts(const std::vector<Array<int32_t>>& columns, const std::vector<Array<uint8_t>>& sequences,
                             int width, int codes) {
    require(width >= 0 && codes > 0 && codes <= 256, "the table's shape is out of range");
    require(sequences.empty() || sequences.size() == columns.size(), "each row needs a sequence, or none does");
    auto table = zeros<int32_t>({width, codes});
    int32_t* counts = table.mutable_data();
    for (size_t row = 0; row < columns.size(); ++row) {
        require_between(columns[row], 0, width - 1, "no such column");
        const int32_t* own = columns[row].data();
        const uint8_t* residues = nullptr;
        if (!sequences.empty()) {
            require_shape(sequences[row], {columns[row].size()}, "each residue needs a column");
            require_between(sequences[row], 0, codes - 1, "no such code");
            residues = sequences[row].data();
        }
        for (py::ssize_t i = 0, length = columns[row].size(); i < length; ++i)
            ++counts[size_t(own[i]) * codes + (residues ? residues[i] : 0)];
    }
    return table;
}

}  // namespace

void bind_placement(py::module_& module) {
    module.attr("ADDED") = ADDED;
    module.def("column_counts", &column_counts);
    py::class_<BoundPlacer>(module, "Placer")
        .def(py::init<const std::vector<GivenMember>&, int, const Array<float>&, const Array<int32_t>&, int>())
        .def("place", &BoundPlacer::place, "queries"_a, py::kw_only(), "relatives"_a, "weights"_a, "own_rows"_a,
             "in_doubt"_a, "odds"_a, "tables"_a, "gap_weights"_a, "seed"_a, "threads"_a);
}

}  // namespace betaalign
