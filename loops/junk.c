// The pseudo-random padding of a GameCube disc, from the seed that an RVZ keeps in its place.

#include "common.h"

enum { SEED_WORDS = 17, LONG_LAG = 521, SHORT_LAG = 32, UNUSED_ROUNDS = 4 };

// x[n] = x[n - 521] ^ x[n - 32], for the next 521 words.
static void advance(uint32_t x[LONG_LAG]) {
    for (size_t n = 0; n < SHORT_LAG; n++) x[n] ^= x[n + LONG_LAG - SHORT_LAG];
    for (size_t n = SHORT_LAG; n < LONG_LAG; n++) x[n] ^= x[n - SHORT_LAG];
}

// Bits 24-31, 18-25, 8-15 and 0-7, in the order of bytes in memory.
static inline uint32_t as_output(uint32_t word) {
    return __builtin_bswap32((word & 0xFF00FFFF) | (word >> 2 & 0x00FF0000));
}

// Makes whole rounds of 521 words.
EXPORT void junk_make(const uint8_t seed[4 * SEED_WORDS], uint8_t *junk, size_t round_count) {
    uint32_t x[LONG_LAG];
    for (size_t n = 0; n < SEED_WORDS; n++) x[n] = __builtin_bswap32(load_4_bytes(seed + 4 * n));
    for (size_t n = SEED_WORDS; n < LONG_LAG; n++) x[n] = x[n - 17] << 23 ^ x[n - 16] >> 9 ^ x[n - 1];
    for (int round = 0; round < UNUSED_ROUNDS; round++) advance(x);
    for (; round_count; round_count--, junk += 4 * LONG_LAG) {
        for (size_t n = 0; n < LONG_LAG; n++) {
            uint32_t word = as_output(x[n]);
            __builtin_memcpy(junk + 4 * n, &word, 4);
        }
        advance(x);
    }
}
