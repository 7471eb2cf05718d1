// Distances and guide trees.
#include "bindings/arrays.hpp"
#include "tree/distances.hpp"
#include "tree/trees.hpp"

namespace betaalign {
namespace {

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

void bind_tree(py::module_& module) {
    module.def("distances", &distances_of);
    module.def("cluster", &cluster);
}

}  // namespace betaalign
