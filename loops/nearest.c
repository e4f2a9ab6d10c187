// For the search by picture: keeps the nearest features of the textures for each of the picture's.

#include "common.h"

#define VECTOR_SIZE 32

static inline uint32_t distance_between(const uint8_t *a, const uint8_t *b) {
    uint32_t sum = 0;
    for (size_t i = 0; i < VECTOR_SIZE; i++) sum += __builtin_abs(a[i] - b[i]);
    return sum;
}

// A feature is compared with the picture's that are listed for its key: `listed[starts[key]]` up to `starts[key + 1]`.
// Each of those has `kept` places in `nearest`, in rising order: a distance in the high 16 bits, and a feature's label.
// `farthest` repeats the last distance of each, where it is quicker to reach. `order` sorts the features by key.
EXPORT void keep_nearest(const uint8_t *vectors, const uint16_t *keys, const uint64_t *labels, const size_t *order,
                         size_t count, const uint8_t *picture, const uint32_t *starts, const uint32_t *listed,
                         uint64_t *nearest, uint16_t *farthest, size_t kept) {
    for (size_t turn = 0; turn < count; turn++) {
        size_t number = order[turn], end = starts[keys[number] + 1];
        const uint8_t *vector = vectors + number * VECTOR_SIZE;
        for (size_t i = starts[keys[number]]; i < end; i++) {
            size_t row = listed[i];
            uint64_t distance = distance_between(vector, picture + row * VECTOR_SIZE);
            if (distance > farthest[row]) continue;
            uint64_t *places = nearest + row * kept;
            uint64_t entry = distance << 48 | labels[number];
            size_t place = kept - 1;
            if (entry >= places[place]) continue;
            for (; place > 0 && places[place - 1] > entry; place--) places[place] = places[place - 1];
            places[place] = entry;
            farthest[row] = places[kept - 1] >> 48;
        }
    }
}
