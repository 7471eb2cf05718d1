// A hash table with a value for each word, by open addressing.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace betaalign {

template <class Value>
class WordTable {
public:
    explicit WordTable(size_t expected) {
        while (size_t(1) << bits < 2 * expected) ++bits;
        slots.resize(size_t(1) << bits);
    }

    // A reference holds until more words are added than were expected.
    Value& operator[](uint64_t word) {
        size_t place = place_of(word);
        if (slots[place].word == NONE) {
            if (2 * ++count > slots.size()) {
                grow();
                place = place_of(word);
            }
            slots[place].word = word;
        }
        return slots[place].value;
    }

    Value* find(uint64_t word) {
        Slot& slot = slots[place_of(word)];
        return slot.word == NONE ? nullptr : &slot.value;
    }

private:
    static constexpr uint64_t NONE = ~uint64_t(0);  // words have at most 62 bits

    struct Slot {
        uint64_t word = NONE;
        Value value{};
    };

    int bits = 4;
    size_t count = 0;
    std::vector<Slot> slots;

    size_t place_of(uint64_t word) const {
        size_t place = word * 0x9e3779b97f4a7c15 >> (64 - bits);
        while (slots[place].word != word && slots[place].word != NONE) place = (place + 1) & (slots.size() - 1);
        return place;
    }

    void grow() {
        for (const Slot& slot : std::exchange(slots, std::vector<Slot>(size_t(1) << ++bits)))
            if (slot.word != NONE) slots[place_of(slot.word)] = slot;
    }
};

}  // namespace betaalign
