// Finds the places where any of the search's four-byte tags stands, in one pass however many there are.

#include "common.h"

#define SLOT_BITS 12

// A tag has the slot of its hash, and an empty slot holds a word that has another.
// It stops when `places` is full, and returns how many it has. They count from `start`.
EXPORT size_t search_tags(const uint8_t *bytes, size_t start, size_t end, const uint32_t slots[1 << SLOT_BITS],
                          uint32_t multiplier, uint32_t *places, size_t most) {
    size_t count = 0;
#pragma clang loop unroll_count(8)
    for (size_t position = start; position + 4 <= end; position++) {
        uint32_t word = load_4_bytes(bytes + position);
        if (__builtin_expect(slots[word * multiplier >> (32 - SLOT_BITS)] == word, false)) {
            places[count++] = position - start;
            if (count == most) break;
        }
    }
    return count;
}
