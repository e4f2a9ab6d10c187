// LZSS after Okumura. A copy names a place in a ring of the last 4096 bytes, which holds something from the start.
#pragma once

#include "common.h"

#define RING_SIZE 4096

typedef enum { LZ01, TALES_1, TALES_3 } Lzss;

static inline size_t first_write(Lzss kind) { return kind == TALES_3 ? 0xFEF : 0xFEE; }

// Namco's ring starts as n 0 n 0 n 0 n 0 for each n, then n FF n FF n FF n for each n, and then zeros.
static inline uint8_t first_in_ring(Lzss kind, size_t place) {
    if (kind == LZ01 || place >= 15 * 256) return 0;
    if (place < 8 * 256) return place % 2 ? 0 : place / 8;
    place -= 8 * 256;
    return place % 7 % 2 ? 0xFF : place / 7;
}
