// The boundary with Python. Each binding checks its arguments, then works without the GIL. See _kernel.pyi.
#include "bindings/arrays.hpp"
#include "simd.hpp"

namespace betaalign {

void bind_hmm(py::module_& module);
void bind_decoder(py::module_& module);
void bind_encoder(py::module_& module);
void bind_tree(py::module_& module);
void bind_placement(py::module_& module);
void bind_rna(py::module_& module);
void bind_guiding(py::module_& module);
void bind_codons(py::module_& module);

}  // namespace betaalign

PYBIND11_MODULE(_kernel, module) {
    using namespace betaalign;
    module.def("limit_lanes", [](int lanes) {
        return active_lanes = lanes >= 16 ? supported_lanes() : lanes >= 8 ? std::min(8, supported_lanes()) : 4;
    });
    bind_hmm(module);
    bind_decoder(module);
    bind_encoder(module);
    bind_tree(module);
    bind_placement(module);
    bind_rna(module);
    bind_guiding(module);
    bind_codons(module);
}
