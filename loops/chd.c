// CHD's Huffman codes, which its `huff` codec and its map use, and the CRC of its hunks.

#include "common.h"

#define LONGEST_CODE 16

// From each byte's top bit. Past the end there are zeros.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    size_t position;  // in bits
} Bits;

// Indexed by the next `width` bits. An entry is a symbol << 8 | the length of its code.
typedef struct {
    uint16_t *entries;
    unsigned width;
} Code;

// At least 57, at the top of the word.
static inline uint64_t peek(const Bits *bits) {
    size_t first = bits->position / 8;
    uint64_t word = 0;
    if (first + 8 <= bits->size) {
        word = __builtin_bswap64(load_8_bytes(bits->bytes + first));
    } else {
        for (size_t n = first; n < first + 8; n++) word = word << 8 | (n < bits->size ? bits->bytes[n] : 0);
    }
    return word << bits->position % 8;
}

static inline unsigned read_bits(Bits *bits, unsigned count) {
    unsigned value = peek(bits) >> (64 - count);
    bits->position += count;
    return value;
}

static inline unsigned read_symbol(Bits *bits, Code code) {
    unsigned entry = code.entries[peek(bits) >> (64 - code.width)];
    bits->position += entry & 0xFF;
    return entry >> 8;
}

static inline bool has_overrun(const Bits *bits) { return bits->position > bits->size * 8; }

// The longest codes get the lowest values. A length of 0 is for a symbol that is unused. False if they make no code.
static bool make_code(Code *code, const uint8_t *lengths, unsigned symbol_count) {
    size_t used = 0, next[LONGEST_CODE + 1];
    code->width = 0;
    for (unsigned symbol = 0; symbol < symbol_count; symbol++) {
        used += lengths[symbol] != 0;
        code->width = larger(code->width, lengths[symbol]);
    }
    if (used == 0 || code->width > LONGEST_CODE) return false;

    size_t total = 0;
    for (unsigned length = code->width; length > 0; length--) {
        size_t count = 0;
        for (unsigned symbol = 0; symbol < symbol_count; symbol++) count += lengths[symbol] == length;
        next[length] = total;
        total += count << (code->width - length);
    }
    if (total != (size_t)1 << code->width && used > 1) return false;

    for (unsigned symbol = 0; symbol < symbol_count; symbol++) {
        unsigned length = lengths[symbol];
        if (length == 0) continue;
        size_t share = (size_t)1 << (used > 1 ? code->width - length : code->width);  // a lone symbol has them all
        uint16_t *entries = code->entries + next[length];
        for (size_t n = 0; n < share; n++) entries[n] = symbol << 8 | length;
        next[length] += share;
    }
    return true;
}

// Of the code in which the bytes' lengths are written: the first length, how many to skip, and the rest up to a 7.
static bool read_small_code(Bits *bits, Code *code) {
    uint8_t lengths[24];
    unsigned count = 0;
    lengths[count++] = read_bits(bits, 3);
    for (unsigned skipped = read_bits(bits, 3); skipped > 0; skipped--) lengths[count++] = 0;
    while (count < 24) {
        unsigned length = read_bits(bits, 3);
        if (length == 7) break;
        lengths[count++] = length;
    }
    return make_code(code, lengths, count);
}

// A symbol is a length plus 1, or 0 for the last length again.
static bool read_byte_code(Bits *bits, Code *code) {
    if (!read_small_code(bits, code)) return false;
    uint8_t lengths[256];
    unsigned count = 0, length = 0;
    while (count < 256) {
        unsigned symbol = read_symbol(bits, *code), repeats = 1;
        if (symbol > 0) {
            length = symbol - 1;
        } else {
            repeats = read_bits(bits, 3) + 2;
            if (repeats == 9) repeats += read_bits(bits, 8);
        }
        for (; repeats > 0 && count < 256; repeats--) lengths[count++] = length;
    }
    return make_code(code, lengths, 256);
}

// `entries` has room for a code of the greatest width. False if the hunk is damaged.
EXPORT bool chd_expand_huff(const uint8_t *packed, size_t packed_size, uint8_t *plain, size_t size, uint16_t *entries) {
    Bits bits = {packed, packed_size, 0};
    Code code = {entries, 0};
    if (!read_byte_code(&bits, &code)) return false;
    size_t done = 0;
    while (done + 3 <= size) {  // one look at the stream has the bits of three symbols
        uint64_t window = peek(&bits);
        for (int n = 0; n < 3; n++) {
            unsigned entry = entries[window >> (64 - code.width)];
            plain[done++] = entry >> 8;
            window <<= entry & 0xFF;
            bits.position += entry & 0xFF;
        }
    }
    while (done < size) plain[done++] = read_symbol(&bits, code);
    return !has_overrun(&bits);
}

// Sixteen lengths of 4 bits. A 1 escapes: to itself, or to a length and the count of a run of it.
static bool read_map_code(Bits *bits, Code *code) {
    uint8_t lengths[16];
    unsigned count = 0;
    while (count < 16) {
        unsigned length = read_bits(bits, 4), repeats = 1;
        if (length == 1) {
            length = read_bits(bits, 4);
            if (length != 1) repeats = read_bits(bits, 4) + 3;
        }
        for (; repeats > 0 && count < 16; repeats--) lengths[count++] = length;
    }
    return make_code(code, lengths, 16);
}

// The first part of the map: each hunk's kind. Returns the bits that it takes, or 0 if it is damaged.
EXPORT size_t chd_read_kinds(const uint8_t *map, size_t map_size, uint8_t *kinds, size_t count, uint16_t *entries) {
    enum { FEW_REPEATS = 7, MANY_REPEATS = 8 };  // of the last kind
    Bits bits = {map, map_size, 0};
    Code code = {entries, 0};
    if (!read_map_code(&bits, &code)) return 0;
    size_t done = 0;
    unsigned kind = 0;
    while (done < count && !has_overrun(&bits)) {
        unsigned symbol = read_symbol(&bits, code), repeats = 1;
        if (symbol == FEW_REPEATS) {
            repeats = read_symbol(&bits, code) + 3;
        } else if (symbol == MANY_REPEATS) {
            repeats = 16 * read_symbol(&bits, code) + 19;
            repeats += read_symbol(&bits, code);
        } else {
            kind = symbol;
        }
        for (; repeats > 0 && done < count; repeats--) kinds[done++] = kind;
    }
    return has_overrun(&bits) ? 0 : bits.position;
}

// CRC-16/CCITT, eight bytes at a time. shares[n][byte] is the CRC, from 0, of that byte and n zeros.
EXPORT uint16_t chd_crc(const uint8_t *bytes, size_t size, const uint16_t shares[8][256]) {
    uint16_t crc = 0xFFFF;
    size_t done = 0;
    for (; done + 8 <= size; done += 8) {
        uint64_t word = load_8_bytes(bytes + done) ^ __builtin_bswap16(crc);
        crc = 0;
        for (int n = 0; n < 8; n++) crc ^= shares[7 - n][word >> 8 * n & 0xFF];
    }
    for (; done < size; done++) crc = crc << 8 ^ shares[0][crc >> 8 ^ bytes[done]];
    return crc;
}
