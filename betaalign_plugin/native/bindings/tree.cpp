// Distances and guide trees.
#include "bindings/arrays.hpp"
#include "tree/kmers.hpp"
#include "tree/similarity.hpp"
#include "tree/trees.hpp"

namespace betaalign {
namespace {

std::vector<Sequence> sequences_of(const std::vector<Array<uint8_t>>& arrays, int codes) {
    std::vector<Sequence> sequences;
    for (auto& array : arrays) {
        require_between(array, 0, codes - 1, "a code has no score");
        sequences.push_back(vector_of(array));
    }
    return sequences;
}

Array<float> local_scores_of(const std::vector<Array<uint8_t>>& queries, const std::vector<Array<uint8_t>>& targets,
                             const Array<int16_t>& scores, std::pair<int, int> gap_costs, std::pair<int, int> band,
                             int threads) {
    const auto [open, extend] = gap_costs;
    const auto [banded_from, reach] = band;
    require(reach >= 0 && reach < 1 << 28, "the reach is out of range");
    require(scores.ndim() == 2 && scores.shape(0) == scores.shape(1), "scores must be square");
    require_between(scores, -100, 100, "scores out of range");
    require(0 < extend && extend <= open && open <= 100, "gap costs out of range");
    const Scoring scoring{scores.data(), int(scores.shape(0)), int16_t(open), int16_t(extend), banded_from, reach};
    const auto mine = sequences_of(queries, scoring.codes), yours = sequences_of(targets, scoring.codes);
    auto table = zeros<float>({py::ssize_t(mine.size()), py::ssize_t(yours.size())});
    float* out = table.mutable_data();
    Unlocked unlocked;
    local_scores(mine, yours, scoring, threads, out);
    return table;
}

SharedKmers index_kmers(const std::vector<Array<uint8_t>>& targets, int states, int k, int step, int threads) {
    require_states(states);
    require(k > 0 && k <= (states <= 4 ? 31 : 12) && step > 0, "the k-mers are too long, or none are kept");
    const auto sequences = sequences_of(targets, 256);
    Unlocked unlocked;
    return {sequences, states, k, step, threads};
}

py::tuple count_kmers(SharedKmers& index, const std::vector<Array<uint8_t>>& queries, int threads) {
    const auto sequences = sequences_of(queries, 256);
    const py::ssize_t count = sequences.size(), targets = index.sizes.size();
    auto table = zeros<float>({count, targets});
    std::vector<float> sizes(count);
    float* counts = table.mutable_data();
    {
        Unlocked unlocked;
        parallel_for<char>(count, threads, [&](char, int query) {
            sizes[query] = index.count(sequences[query], counts + query * targets);
        });
    }
    return py::make_tuple(table, array_of(sizes));
}

py::tuple nearest_by_kmers(SharedKmers& index, const std::vector<Array<uint8_t>>& queries, const Array<int32_t>& own,
                           int most, int threads) {
    const auto sequences = sequences_of(queries, 256);
    const py::ssize_t count = sequences.size(), targets = index.sizes.size();
    require_shape(own, {count}, "each query needs its own target, or -1");
    require_between(own, -1, targets - 1, "no such target");
    require(most > 0 && most <= targets, "there are not so many targets");
    Array<int32_t> places(Shape{count, most});
    Array<float> table(Shape{count, most});
    std::vector<float> sizes(count);
    int32_t* nearest = places.mutable_data();
    float* kept = table.mutable_data();
    {
        Unlocked unlocked;
        parallel_for<char>(count, threads, [&](char, int query) {
            const int first = query * most;
            sizes[query] = index.nearest(sequences[query], own.data()[query], most, nearest + first, kept + first);
        });
    }
    return py::make_tuple(places, table, array_of(sizes));
}

py::tuple canonical_kmers(const std::vector<Array<uint8_t>>& given, int k, int step) {
    require(k > 0 && k <= 31 && step > 0, "the k-mers are too long, or none are kept");
    const auto sequences = sequences_of(given, 256);
    std::vector<int64_t> rows, kmers, strands;
    {
        Unlocked unlocked;
        for (size_t row = 0; row < sequences.size(); ++row)
            for_each_canonical_kmer(sequences[row], k, step, [&](uint64_t kmer, int strand) {
                rows.push_back(row);
                kmers.push_back(kmer);
                strands.push_back(strand);
            });
    }
    return py::make_tuple(array_of(rows), array_of(kmers), array_of(strands));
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

void bind_tree(py::module_& module) {
    module.attr("HIGHEST_SCORE") = HIGHEST_SCORE;
    module.def("local_scores", &local_scores_of);
    py::class_<SharedKmers>(module, "SharedKmers")
        .def(py::init(&index_kmers))
        .def_property_readonly("sizes", [](const SharedKmers& index) { return array_of(index.sizes); })
        .def("counts", &count_kmers)
        .def("nearest", &nearest_by_kmers);
    module.def("canonical_kmers", &canonical_kmers);
    module.def("cluster", &cluster);
}

}  // namespace betaalign
