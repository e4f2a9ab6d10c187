// Writes every LZ but PRS. Each one's expander has the layout of its tokens.

#include "lzss.h"
#include "parse.h"

// gpudec/_containers/compressions/sized.py has the same numbers. The first three are those of `Lzss`.
typedef enum { AS_LZ01, AS_TALES_1, AS_TALES_3, AS_YAZ0, AS_YAY0, AS_LZ10, AS_LZ11, AS_CRILAYLA } Kind;

// Okumura's own expander keeps the next 18 bytes of its ring for itself, so no copy reaches those.
static const Tokens TOKENS[] = {
    [AS_LZ01] = {1, RING_SIZE - 18, {{18, 17}}},
    [AS_TALES_1] = {1, RING_SIZE - 18, {{18, 17}}},
    [AS_TALES_3] = {1, RING_SIZE - 18, {{17, 17}}, {{18, 17}, {274, 25}}},
    [AS_YAZ0] = {1, 4096, {{17, 17}, {273, 25}}},
    [AS_YAY0] = {1, 4096, {{17, 17}, {273, 25}}},
    [AS_LZ10] = {1, 4096, {{18, 17}}},
    [AS_LZ11] = {1, 4096, {{16, 17}, {272, 25}, {65535, 33}}},
    [AS_CRILAYLA] = {3, 8191, {{5, 16}, {12, 19}, {43, 24}, {298, 32}, {65535, 40}}},  // and 8 for each 255 more
};

// Where each part of the stream goes on. Except in Yay0, all three are one pointer.
typedef struct {
    uint8_t **flags, **words, **bytes;
    uint8_t *flag_byte;
    unsigned flags_used;
} Writer;

static inline void put_byte(uint8_t **stream, unsigned byte) { *(*stream)++ = byte; }

static inline void put_word(uint8_t **stream, unsigned word) {
    put_byte(stream, word >> 8);
    put_byte(stream, word);
}

static inline void make_room_for_flag(Writer *writer) {
    if (writer->flags_used == 8) {
        writer->flag_byte = *writer->flags;
        writer->flags_used = 0;
        put_byte(writer->flags, 0);
    }
}

static inline void put_flag(Writer *writer, unsigned flag, bool is_lowest_first) {
    make_room_for_flag(writer);
    *writer->flag_byte |= flag << (is_lowest_first ? writer->flags_used : 7 - writer->flags_used);
    writer->flags_used++;
}

// CRILAYLA has nothing but bits, so they all go where flags would.
static inline void put_bits(Writer *writer, unsigned value, unsigned count) {
    while (count) {
        make_room_for_flag(writer);
        unsigned taken = smaller(count, 8 - writer->flags_used);
        count -= taken;
        writer->flags_used += taken;
        *writer->flag_byte |= (value >> count & ((1u << taken) - 1)) << (8 - writer->flags_used);
    }
}

static void put_crilayla(Writer *writer, const Choice *choice, unsigned byte) {
    if (choice->length == 1) return put_bits(writer, byte, 9);
    put_bits(writer, 1 << 13 | (choice->match.distance - 3), 14);
    static const uint8_t WIDTHS[] = {2, 3, 5, 8};
    for (size_t left = choice->length - 3, field = 0;; field++) {
        unsigned width = WIDTHS[smaller(field, 3)], all_ones = (1u << width) - 1;
        put_bits(writer, smaller(left, all_ones), width);
        if (left < all_ones) return;
        left -= all_ones;
    }
}

// `position` counts from the start of the ring that lies in front of the data.
static void put_lzss(Writer *writer, Lzss kind, const Choice *choice, unsigned byte, size_t position) {
    put_flag(writer, choice->length == 1, true);
    if (choice->length == 1) {
        put_byte(writer->bytes, byte);
    } else if (!choice->is_run) {
        size_t place = (first_write(kind) + position - choice->match.distance) % RING_SIZE;
        put_word(writer->bytes, (place & 0xFF) << 8 | place >> 8 << 4 | (choice->length - 3));
    } else if (choice->length <= 18) {
        put_word(writer->bytes, byte << 8 | (choice->length - 3) << 4 | 15);
    } else {
        put_word(writer->bytes, (choice->length - 19) << 8 | 15);
        put_byte(writer->bytes, byte);
    }
}

static void put_nintendo(Writer *writer, Kind kind, const Choice *choice, unsigned byte) {
    bool is_yaz0 = kind == AS_YAZ0 || kind == AS_YAY0;
    unsigned length = choice->length, back = choice->match.distance - 1;
    put_flag(writer, (length == 1) == is_yaz0, false);
    if (length == 1) {
        put_byte(writer->bytes, byte);
    } else if (is_yaz0) {
        put_word(writer->words, (length < 18 ? length - 2 : 0) << 12 | back);
        if (length >= 18) put_byte(writer->bytes, length - 18);
    } else if (kind == AS_LZ10 || length <= 16) {
        put_word(writer->words, (length - (kind == AS_LZ10 ? 3 : 1)) << 12 | back);
    } else {
        unsigned field = length <= 272 ? length - 17 : 1 << 16 | (length - 273);
        if (length > 272) put_byte(writer->words, field >> 12);
        put_byte(writer->words, field >> 4);
        put_word(writer->words, field << 12 | back);
    }
}

static uint8_t *move_down(uint8_t *to, const uint8_t *from, const uint8_t *end) {
#pragma clang loop vectorize(disable) unroll(disable)
    while (from < end) *to++ = *from++;
    return to;
}

EXPORT size_t lz_workspace_size(size_t end) { return sizeof(Workspace) + (smaller(end, BLOCK) + 1) * sizeof(Choice); }

// Yay0's streams are written apart, each with room for the worst, and then moved together.
EXPORT size_t lz_room_for_stream(size_t size) { return 2 * size + size / 8 + 32; }

// The data starts `start` bytes into `plain`, and has 8 spare bytes behind it. The workspace and `packed` are zeroed.
// Returns the size of the stream. Yay0's starts with its header's two offsets, and CRILAYLA's is in reading order.
EXPORT size_t lz_compress(Kind kind, const uint8_t *plain, size_t start, size_t end, uint8_t *packed, Workspace *space) {
    const Tokens *tokens = &TOKENS[kind];
    size_t size = end - start;
    uint8_t *first_word = packed + size / 8 + 16, *first_byte = first_word + size;
    uint8_t *flags = kind == AS_YAY0 ? packed + 8 : packed, *words = first_word, *bytes = first_byte;
    Writer writer = {&flags, kind == AS_YAY0 ? &words : &flags, kind == AS_YAY0 ? &bytes : &flags, NULL, 8};

    find_matches(space, tokens, plain, 0, start);
    for (; start < end; start += BLOCK) {
        size_t count = smaller(BLOCK, end - start);
        find_matches(space, tokens, plain, start, start + count);
        choose_tokens(space->choices, tokens, plain + start, count);
        for (size_t done = 0; done < count; done += space->choices[done].length) {
            const Choice *choice = &space->choices[done];
            if (kind <= AS_TALES_3) {
                put_lzss(&writer, (Lzss)kind, choice, plain[start + done], start + done);
            } else if (kind == AS_CRILAYLA) {
                put_crilayla(&writer, choice, plain[start + done]);
            } else {
                put_nintendo(&writer, kind, choice, plain[start + done]);
            }
        }
    }
    if (kind != AS_YAY0) return flags - packed;

    uint8_t *word_start = packed + (flags - packed + 3) / 4 * 4;  // games read the flags in 32 bits
    uint8_t *byte_start = move_down(word_start, first_word, words);
    uint32_t offsets[2] = {__builtin_bswap32(word_start - packed + 8), __builtin_bswap32(byte_start - packed + 8)};
    __builtin_memcpy(packed, offsets, 8);
    return move_down(byte_start, first_byte, bytes) - packed;
}
