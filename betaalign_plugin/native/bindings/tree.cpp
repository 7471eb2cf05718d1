// Distances and guide trees.
#include "bindings/arrays.hpp"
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
                             const Array<int16_t>& scores, int open, int extend, int threads) {
    require(scores.ndim() == 2 && scores.shape(0) == scores.shape(1), "scores must be square");
    require_between(scores, -100, 100, "scores out of range");
    require(0 < extend && extend <= open && open <= 100, "gap costs out of range");
    const Scoring scoring{scores.data(), int(scores.shape(0)), int16_t(open), int16_t(extend)};
    const auto mine = sequences_of(queries, scoring.codes), yours = sequences_of(targets, scoring.codes);
    auto table = zeros<float>({py::ssize_t(mine.size()), py::ssize_t(yours.size())});
    float* out = table.mutable_data();
    Unlocked unlocked;
    local_scores(mine, yours, scoring, threads, out);
    return table;
}

py::tuple shared_words_of(const std::vector<Array<uint8_t>>& queries, const std::vector<Array<uint8_t>>& targets,
                          int states, int k, int step, int threads) {
    require_states(states);
    require(k > 0 && k <= (states <= 4 ? 31 : 12) && step > 0, "the k-mers are too long, or none are kept");
    const auto mine = sequences_of(queries, 256), yours = sequences_of(targets, 256);
    auto table = zeros<float>({py::ssize_t(mine.size()), py::ssize_t(yours.size())});
    Array<float> sizes(mine.size() + yours.size());
    float *counts = table.mutable_data(), *own = sizes.mutable_data();
    {
        Unlocked unlocked;
        shared_words(mine, yours, states, k, step, threads, counts, own);
    }
    return py::make_tuple(table, sizes);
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
    module.def("shared_words", &shared_words_of);
    module.def("cluster", &cluster);
}

}  // namespace betaalign
