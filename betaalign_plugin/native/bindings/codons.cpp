// The reading frames of genes.
#include "bindings/arrays.hpp"
#include "codons/frameshift_hmm.hpp"

namespace betaalign {
namespace {

Sequence bases_of(const Array<uint8_t>& bases) {
    require(bases.ndim() == 1 && bases.size() > 0 && bases.size() < 1 << 28, "too many bases, or none");
    require_between(bases, 0, UNKNOWN_BASE, "bases out of range");
    return vector_of(bases);
}

Gene gene_of(const Array<uint8_t>& bases, const Array<double>& cursors) {
    const py::ssize_t count = bases.size() + 1;
    require_shape(cursors, {3, count}, "each cursor needs a start, an end and a weight");
    require_between(cursors, -1e9, 1e3, "cursors' weights out of range");
    const double* weights = cursors.data(2);
    require(std::all_of(weights, weights + count, [](double weight) { return weight >= 0; }), "a negative weight");
    return {bases_of(bases), cursors.data(0), cursors.data(1), weights};
}

FrameshiftScoring scoring_of(const Array<double>& odds, const py::dict& moves) {
    require_shape(odds, {CODON_CODES, CODON_CODES}, "odds must be codons by codons");
    require_between(odds, 0, 1e6, "odds out of range");
    auto move = [&](const char* name, double most) {
        require(moves.contains(name), "a move is missing");
        const double value = py::float_(moves[name]);
        require(value > 0 && value <= most, "a move is out of range");
        return value;
    };
    return {odds.data(),           move("frameshift", 1), move("gap_open", 1),
            move("gap_extend", 1), move("overhang", 1),   move("beam", 200)};
}

py::tuple phase_posteriors(const Array<uint8_t>& bases, const Array<double>& cursors, const Array<uint8_t>& relative,
                           const Array<double>& odds, const py::dict& moves) {
    const Gene gene = gene_of(bases, cursors);
    const Sequence codons = bases_of(relative);
    require(codons.size() % 3 == 0, "the relative must be whole codons");
    const FrameshiftScoring scoring = scoring_of(odds, moves);
    auto aligned = zeros<double>({bases.size(), 3}), flanks = zeros<double>({bases.size(), 3});
    auto pairs = zeros<double>({CODON_CODES, CODON_CODES});
    const PhaseCounts counts{aligned.mutable_data(), flanks.mutable_data(), pairs.mutable_data()};
    double total;
    {
        Unlocked unlocked;
        FrameshiftHmm hmm(gene, codons, scoring);
        total = hmm.forward();
        hmm.count(counts);
    }
    return py::make_tuple(total, aligned, flanks, pairs);
}

Array<uint8_t> best_phases_of(const Array<double>& gains, double jump) {
    require_shape(gains, {ANY, 3}, "gains must be bases by phases");
    require(jump >= 0, "a jump cannot gain");
    return array_of(best_phases(gains.data(), gains.shape(0), jump));
}

}  // namespace

void bind_codons(py::module_& module) {
    module.def("phase_posteriors", &phase_posteriors);
    module.def("best_phases", &best_phases_of);
}

}  // namespace betaalign
