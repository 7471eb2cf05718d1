// A hash table with a value for each k-mer, by open addressing.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace betaalign {

template <class Value>
class KmerTable {
public:
    explicit KmerTable(size_t expected) {
        while (size_t(1) << bits < 2 * expected) ++bits;
        slots.resize(size_t(1) << bits);
    }

    // A reference holds until more k-mers are added than were expected.
    Value& operator[](uint64_t kmer) {
        size_t place = place_of(kmer);
        if (slots[place].kmer == NONE) {
            if (2 * ++count > slots.size()) {
                grow();
                place = place_of(kmer);
            }
            slots[place].kmer = kmer;
        }
        return slots[place].value;
    }

    const Value* find(uint64_t kmer) const {
        const Slot& slot = slots[place_of(kmer)];
        return slot.kmer == NONE ? nullptr : &slot.value;
    }
    Value* find(uint64_t kmer) { return const_cast<Value*>(std::as_const(*this).find(kmer)); }

private:
    static constexpr uint64_t NONE = ~uint64_t(0);  // k-mers have at most 62 bits

    struct Slot {
        uint64_t kmer = NONE;
        Value value{};
    };

    int bits = 4;
    size_t count = 0;
    std::vector<Slot> slots;

    size_t place_of(uint64_t kmer) const {
        size_t place = kmer * 0x9e3779b97f4a7c15 >> (64 - bits);
        while (slots[place].kmer != kmer && slots[place].kmer != NONE) place = (place + 1) & (slots.size() - 1);
        return place;
    }

    void grow() {
        for (const Slot& slot : std::exchange(slots, std::vector<Slot>(size_t(1) << ++bits)))
            if (slot.kmer != NONE) slots[place_of(slot.kmer)] = slot;
    }
};

}  // namespace betaalign
