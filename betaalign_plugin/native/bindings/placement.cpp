// Placing sequences on a backbone.
#include "bindings/arrays.hpp"
#include "placement/placer.hpp"

namespace betaalign {
namespace {

// A sequence's codes, the cursors of its breaks, and its context, which may be empty.
using Given = std::tuple<Array<uint8_t>, Array<int32_t>, Array<float>>;

template <class Values>
bool rises(const Values& values) {
    return std::adjacent_find(values.begin(), values.end(), std::greater_equal<>()) == values.end();
}

struct BoundPlacer {
    int codes, states, channels = 0;
    std::unique_ptr<Backbone> backbone;
    std::unique_ptr<Placer> placer;

    BoundPlacer(const std::vector<Given>& given, const std::vector<Array<int32_t>>& columns, int width,
                const Array<float>& shares) {
        require(shares.ndim() == 2 && shares.shape(0) <= 256, "shares must be codes by states");
        codes = shares.shape(0);
        states = shares.shape(1);
        require_states(states);
        require(states < codes, "a state has no code");
        require_between(shares, 0, 1, "shares out of range");
        require(!given.empty() && given.size() == columns.size() && width < 1 << 28, "each row needs its columns");
        for (auto& [sequence, breaks, context] : given)
            if (context.size() && context.ndim() == 2) channels = context.shape(1);
        require(!channels || (channels >= EMBEDDING && channels <= 512), "too few or too many channels");
        std::vector<Row> rows;
        std::vector<std::vector<int>> places;
        for (size_t row = 0; row < given.size(); ++row) {
            rows.push_back(row_of(given[row]));
            require_shape(columns[row], {rows.back().length()}, "each letter needs a column");
            require_between(columns[row], 0, width - 1, "no such column");
            places.push_back(vector_of(columns[row]));
            require(rises(places.back()), "columns must rise");
        }
        auto table = vector_of(shares);
        Unlocked unlocked;
        backbone = std::make_unique<Backbone>(std::move(rows), std::move(places), width, std::move(table), states);
        placer = std::make_unique<Placer>(*backbone);
    }

    Row row_of(const Given& given) const {
        auto& [sequence, breaks, context] = given;
        require(sequence.ndim() == 1 && sequence.size() > 0, "a sequence is empty");
        require_between(sequence, 0, codes - 1, "a code has no odds");
        require_between(breaks, 0, sequence.size(), "a break is outside its sequence");
        if (context.size()) require_shape(context, {sequence.size(), channels}, "each letter needs a context");
        require_between(context, -1e6, 1e6, "a context is out of range");
        Row row{vector_of(sequence), {}, vector_of(context), vector_of(breaks)};
        require(rises(row.breaks), "breaks must rise");
        return row;
    }

    py::tuple place(const std::vector<Given>& given, const Array<int32_t>& relatives, const Array<float>& weights,
                    const Array<int32_t>& own_rows, const Array<bool>& in_doubt, const Array<float>& odds,
                    const Array<int32_t>& tables, const Array<float>& gap_weights, uint64_t seed, int threads) {
        const int count = given.size(), rows = backbone->rows.size();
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
        std::vector<Row> queries;
        std::vector<Kin> kin;
        for (int query = 0; query < count; ++query) {
            queries.push_back(row_of(given[query]));
            require(queries.back().channels() == channels, "queries and backbone differ in their contexts");
            require(weights.at(query, most) >= 1e-3f, "the family needs a weight");
            kin.push_back({{}, weights.at(query, most), own_rows.at(query), in_doubt.at(query)});
            for (int k = 0; k < most; ++k)
                if (weights.at(query, k) > 0)
                    kin.back().relatives.push_back({relatives.at(query, k), weights.at(query, k)});
        }
        std::vector<Placement> placements(count);
        {
            Unlocked unlocked;
            parallel_for<PairHmm>(count, threads, [&](PairHmm& hmm, int query) {
                const PairModel model{odds.data() + size_t(tables.data()[query]) * codes * codes, codes, states,
                                      gap_weights.data() + query * (GAP_KINDS + 1)};
                const uint64_t own_seed = seed ? (seed << 20 ^ query) << 24 | 1 : 0;
                placements[query] =
                    placer->place(hmm, backbone->with_profile(queries[query]), kin[query], model, own_seed);
            });
        }
        std::vector<int> chosen, residues, columns;
        std::vector<float> probabilities;
        std::vector<double> log_odds;
        for (Placement& placement : placements) {
            for (auto [residue, column, probability] : placement.posteriors) {
                residues.push_back(chosen.size() + residue);
                columns.push_back(column);
                probabilities.push_back(probability);
            }
            chosen.insert(chosen.end(), placement.columns.begin(), placement.columns.end());
            log_odds.push_back(placement.log_odds);
        }
        return py::make_tuple(array_of(chosen), array_of(log_odds), array_of(residues), array_of(columns),
                              array_of(probabilities));
    }
};

}  // namespace

void bind_placement(py::module_& module) {
    py::class_<BoundPlacer>(module, "Placer")
        .def(py::init<const std::vector<Given>&, const std::vector<Array<int32_t>>&, int, const Array<float>&>())
        .def("place", &BoundPlacer::place);
}

}  // namespace betaalign
