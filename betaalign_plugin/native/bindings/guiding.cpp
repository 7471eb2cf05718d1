// The hot loops of `betaalign guide`.
#include "bindings/arrays.hpp"
#include "guiding/flow.hpp"
#include "guiding/profile_hmm.hpp"

namespace betaalign {
namespace {

using Size = py::ssize_t;
constexpr Size MOST_CELLS_IN_LANES = 1 << 19;  // a larger table is filled for one sequence at a time

// Where each sequence starts among the residues of all, and where the last ends.
std::vector<Size> starts_of(const Array<int32_t>& lengths) {
    std::vector<Size> starts{0};
    for (Size row = 0; row < lengths.size(); ++row) {
        require(lengths.data()[row] >= 0, "a length is negative");
        starts.push_back(starts.back() + lengths.data()[row]);
    }
    return starts;
}

struct Draws {
    int count;
    uint64_t seed;
    const int32_t* first_slot;
    int32_t* slots;
    Size residues;
};

template <int L>
void run(const Rules& rules, const WarpedQuery* first, const WarpedQuery* last, const Draws& draws) {
    ProfileHmm<L> hmm(rules);
    for (; first < last; first += L) {
        int size = std::min<Size>(L, last - first);
        hmm.forward(first, size);
        for (int lane = 0; lane < size && draws.count; ++lane) {
            Size start = first[lane].slots - draws.first_slot;
            Random random{draws.seed ^ uint64_t(Random{uint64_t(start)}.uniform() * 0x1p53)};
            for (int draw = 0; draw < draws.count; ++draw)
                hmm.sample(lane, random, draws.slots + draw * draws.residues + start);
        }
        hmm.decode();
    }
}

py::tuple profile_paths(Array<uint8_t> codes, Array<int32_t> lengths, Array<float> centres, Array<float> odds,
                        Array<float> moves, double extension, double flank, double fragment, float pull, float spread,
                        int draws, uint64_t seed) {
    auto starts = starts_of(lengths);
    Size rows = lengths.size(), residues = starts.back();
    require(codes.size() == residues && centres.size() == residues, "codes and centres must have one value a residue");
    require(odds.ndim() == 3 && odds.shape(0) == rows && odds.shape(2) > 0,
            "odds must be sequences by states by columns");
    Rules rules{int(odds.shape(1)), int(odds.shape(2)), extension, flank, fragment, pull, spread};
    require(moves.size() == rows * 3 * rules.width && draws >= 0, "moves must be sequences by 3 by columns");

    Array<int32_t> slots(residues), samples({Size(draws), residues});
    Array<float> certainty(residues);
    Array<double> log_odds(rows);
    std::vector<WarpedQuery> queries;
    for (Size row = 0; row < rows; ++row) {
        Size start = starts[row];
        queries.push_back({lengths.data()[row], codes.data() + start, centres.data() + start,
                           odds.data() + row * rules.states * rules.width, moves.data() + row * 3 * rules.width,
                           slots.mutable_data() + start, certainty.mutable_data() + start,
                           log_odds.mutable_data() + row});
    }
    Draws wanted{draws, seed, slots.data(), samples.mutable_data(), residues};
    {
        Unlocked unlocked;
        std::stable_sort(queries.begin(), queries.end(), [](auto& a, auto& b) { return a.length > b.length; });
        const WarpedQuery *first = queries.data(), *last = first + rows;
        const WarpedQuery* small = std::find_if(
            first, last, [&](auto& query) { return Size(query.length) * rules.width <= MOST_CELLS_IN_LANES; });
        vectorised([&](auto lanes) {
            run<1>(rules, first, small, wanted);
            run<lanes / 2>(rules, small, last, wanted);
        });
    }
    return py::make_tuple(slots, certainty, log_odds, samples);
}

Array<float> warp(Array<float> velocities, Array<int32_t> lengths) {
    auto starts = starts_of(lengths);
    require(velocities.ndim() == 2 && velocities.shape(0) == lengths.size() && velocities.shape(1) > 1,
            "velocities must be sequences by knots");
    Array<float> places(starts.back());
    float* place = places.mutable_data();
    int cells = velocities.shape(1) - 1;
    Unlocked unlocked;
    for (Size row = 0; row < lengths.size(); ++row)
        for (int i = 0, length = lengths.data()[row]; i < length; ++i)
            *place++ = flow((i + 0.5f) / length, velocities.data() + row * (cells + 1), cells);
    return places;
}

Array<float> pick_and_sum(Array<uint8_t> codes, Array<float> table) {
    require(codes.ndim() == 2 && table.ndim() == 3 && table.shape(0) == codes.shape(1),
            "the table must be places by codes by outputs");
    Size rows = codes.shape(0), places = codes.shape(1), known = table.shape(1), outputs = table.shape(2);
    Array<float> sums({rows, outputs});
    float* sum = sums.mutable_data();
    const uint8_t* code = codes.data();
    Unlocked unlocked;
    std::fill_n(sum, rows * outputs, 0.f);
    vectorised([&](auto) {
        for (Size row = 0; row < rows; ++row, sum += outputs)
            for (Size place = 0; place < places; ++place, ++code) {
                if (*code >= known) continue;
                const float* picked = table.data() + (place * known + *code) * outputs;
#pragma omp simd
                for (Size output = 0; output < outputs; ++output) sum[output] += picked[output];
            }
    });
    return sums;
}

}  // namespace

void bind_guiding(py::module_& module) {
    module.def("profile_paths", profile_paths, "codes"_a, "lengths"_a, "centres"_a, "odds"_a, "moves"_a, py::kw_only(),
               "extension"_a, "flank"_a, "fragment"_a, "pull"_a, "spread"_a, "draws"_a, "seed"_a);
    module.def("warp", warp);
    module.def("pick_and_sum", pick_and_sum);
}

}  // namespace betaalign
