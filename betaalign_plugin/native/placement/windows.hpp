// Seeding: where in a wide backbone a short query can lie.
#pragma once

#include <mutex>
#include <utility>

#include "hmm/band.hpp"
#include "placement/backbone.hpp"

namespace betaalign {

class Windows {
public:
    explicit Windows(const Backbone& backbone)
        : backbone(backbone), indexed(backbone.members.size()), indexes(backbone.members.size()) {}

    // The columns around the k-mers that the query shares with its closest relative, in any copy of a repeat.
    std::pair<int, int> of(const Row& query, const Kin& kin, int states) {
        const int length = query.length(), width = backbone.width;
        if (double(length) * width < SMALL || 4 * length > width || kin.relatives.empty()) return {0, width};
        const int row = kin.relatives[0].row;
        const Sequence& relative = backbone.members[row].row.codes;
        const std::vector<int>& columns = backbone.members[row].columns;
        const int k = kmer_length(double(SEED_LENGTH) * relative.size(), states);
        std::call_once(indexed[row], [&] { indexes[row] = KmerIndex(relative, states, k); });
        int start = width, stop = 0, before = length, after = length;
        for_each_kmer(query.codes, states, k, [&](uint64_t kmer, int place) {
            auto [first, last] = indexes[row].find(kmer);
            if (first == last) return;
            start = std::min(start, columns[first->second]);
            stop = std::max(stop, columns[(last - 1)->second + k - 1] + 1);
            before = std::min(before, place);
            after = length - place - k;
        });
        if (start >= stop) return {0, width};
        // An end without seeds may be an exon, and lie far off.
        auto slack = [&](int unseeded) {
            const double spread = double(width) / relative.size();
            return spread * (unseeded < k ? 4 * k : 2.0 * unseeded + Band::MOST_CELLS / 4 / length);
        };
        return {std::max(start - slack(before), 0.0), std::min<double>(stop + slack(after), width)};
    }

private:
    static constexpr int SEED_LENGTH = 20000;  // of the queries that seeds are made long enough for
    static constexpr double SMALL = 250'000;   // cells, which are filled without looking for seeds

    const Backbone& backbone;
    std::vector<std::once_flag> indexed;
    std::vector<KmerIndex> indexes;
};

}  // namespace betaalign
