// Base-pairing probabilities.
#include "bindings/arrays.hpp"
#include "rna/folding.hpp"

namespace betaalign {
namespace {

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

}  // namespace

void bind_rna(py::module_& module) {
    module.attr("LONGEST_SPAN") = Folding::LONGEST_SPAN;
    module.def("pair_probabilities", &pair_probabilities);
    module.def("log_structures", [](const Array<float>& pairs) { return make_folding(pairs).log_total(); });
}

}  // namespace betaalign
