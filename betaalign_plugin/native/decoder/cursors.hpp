// The decoder's state between two columns.
#pragma once

#include <cstdint>
#include <vector>

namespace betaalign {

constexpr int MAX_ROWS = 32;
using Pattern = uint32_t;  // one bit per row: a residue, or else a gap

inline bool has(Pattern pattern, int row) { return pattern >> row & 1; }

struct Cursors {
    static constexpr int LONGEST_RUN = 100;

    std::vector<int> at;
    std::vector<uint8_t> runs;  // rows by rows: the residues of the first since the last residue of the second
    Pattern previous;

    explicit Cursors(int rows) : at(rows), runs(rows * rows), previous(~Pattern(0) >> (MAX_ROWS - rows)) {}

    int rows() const { return at.size(); }
    int run(int mine, int yours) const { return runs[mine * rows() + yours]; }

    void advance(Pattern pattern) {
        const int n = rows();
        for (int mine = 0; mine < n; ++mine) {
            if (!has(pattern, mine)) continue;
            ++at[mine];
            for (int yours = 0; yours < n; ++yours) {
                uint8_t& run = runs[mine * n + yours];
                run = has(pattern, yours) ? 0 : run + (run < LONGEST_RUN);
                runs[yours * n + mine] = 0;
            }
        }
        previous = pattern;
    }

    bool operator==(const Cursors& other) const { return at == other.at && runs == other.runs; }
};

}  // namespace betaalign
