// What every LZ compressor needs: earlier runs of the same bytes. The data must have 8 spare bytes behind it.
//
// A table for each short length finds the nearest match of that length at once. Only longer ones are searched for,
// along a chain: textures have few different bytes, so chains of shorter ones would hold most of the window.
#pragma once

#include "common.h"

#define HASH_BITS 15
#define CHAINED_LENGTH 6
#define CHAIN_WINDOW 8192  // no search reaches as far back as this
#define MOST_TRIES 256

typedef struct {
    uint16_t length;  // 0 where there is none
    uint16_t distance;
} Match;

// Positions are kept in 16 bits. One that is stale or was never set only costs a comparison that fails.
typedef struct {
    uint16_t latest[CHAINED_LENGTH + 1][1 << HASH_BITS];  // by length, and the hash of so many bytes
    uint16_t previous[CHAIN_WINDOW];                      // by position: how far back the next on its chain is
} History;

// Where the `length` bytes at `here` were probably last seen.
static inline uint16_t *latest_of(History *history, const uint8_t *here, size_t length) {
    uint64_t bytes = load_8_bytes(here) << (64 - 8 * length);
    return &history->latest[length][bytes * 0x9E3779B97F4A7C15u >> (64 - HASH_BITS)];
}

// Notes that those bytes are at this position, and returns how far back they were before.
static inline size_t note(History *history, const uint8_t *data, size_t position, size_t length) {
    uint16_t *latest = latest_of(history, data + position, length);
    uint16_t distance = position - *latest;
    *latest = position;
    return distance;
}

// Up to 7.
static inline size_t short_common_length(const uint8_t *here, size_t distance) {
    uint64_t differences = load_8_bytes(here) ^ load_8_bytes(here - distance);
    return __builtin_ctzll(differences | 1ull << 63) / 8;
}

// The first `length` bytes are known to be the same.
static inline size_t common_length(const uint8_t *here, size_t distance, size_t length, size_t longest) {
    for (; length < longest; length += 8) {
        uint64_t differences = load_8_bytes(here + length) ^ load_8_bytes(here + length - distance);
        if (differences) return smaller(length + __builtin_ctzll(differences) / 8, longest);
    }
    return longest;
}

// Improves on `best` if it can. It must be called for each position in turn, with a reach of at most that position.
//
// A longer match must also have the bytes at the end of the best one, and the byte after. Their chain is followed:
// in a flat area, that of the first bytes is long and leads nowhere.
static inline Match search_chain(History *history, const uint8_t *data, size_t position, size_t reach, size_t longest,
                                 Match best) {
    const uint8_t *here = data + position;
    size_t distance = note(history, data, position, CHAINED_LENGTH);
    history->previous[position % CHAIN_WINDOW] = distance;
    size_t offset = 0;  // of the bytes whose chain it is
    for (int tries = 0; tries < MOST_TRIES && distance - 1 < reach && best.length < longest; tries++) {
        size_t length = common_length(here, distance, 0, longest);
        if (length > best.length) best = (Match){length, distance};
        if (best.length >= offset + CHAINED_LENGTH) {
            offset = best.length + 1 - CHAINED_LENGTH;
            distance = (uint16_t)(position + offset - *latest_of(history, here + offset, CHAINED_LENGTH));
        } else {
            size_t step = history->previous[(position + offset - distance) % CHAIN_WINDOW];
            distance = step ? distance + step : 0;
        }
    }
    return best;
}
