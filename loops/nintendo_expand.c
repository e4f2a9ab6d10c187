// Nintendo's four kinds. Flag bits come highest first, and each letter below is a hex digit. A copy goes DDD + 1 back.
//
//               literal   copies, and their lengths
//   Yaz0, Yay0  1         NDDD: N + 2     0DDD NN: NN + 18
//   LZ10        0         NDDD: N + 3
//   LZ11        0         NDDD: N + 1     0NNDDD: NN + 17     1NNNNDDD: NNNN + 273
//
// A flag byte comes before each eight tokens, but Yay0 has three streams: flags, the words NDDD, and all other bytes.

#include "lz.h"

typedef enum { YAZ0, LZ10, LZ11 } Kind;

static inline unsigned next_word(Input *input) {
    unsigned high = next_byte(input);
    return high << 8 | next_byte(input);
}

__attribute__((always_inline)) static inline Ending expand_copy(Kind kind, Input *words, Input *bytes, Output *output) {
    unsigned word = next_word(words), length = word >> 12;
    if (kind == YAZ0) {
        length = length ? length + 2 : next_byte(bytes) + 18;
    } else if (kind == LZ10) {
        length += 3;
    } else if (length >= 2) {
        length += 1;
    } else {
        unsigned shortest = length ? 273 : 17;
        word = length ? (word & 0xFFF) << 16 | next_word(words) : word << 8 | next_byte(words);
        length = (word >> 12) + shortest;
    }
    return has_overrun(bytes) ? TRUNCATED : put_last_or_copy(output, words, (word & 0xFFF) + 1, length);
}

__attribute__((always_inline)) static inline Ending expand(Kind kind, Input *flags, Input *words, Input *bytes,
                                                           Output *output) {
    while (output->size < output->limit) {
        // At the top of the word, a 1 for each copy, and then one more that ends them.
        uint32_t copies = (kind == YAZ0 ? ~next_byte(flags) : next_byte(flags)) << 24 | 1 << 23;
        if (has_overrun(flags)) return TRUNCATED;
        while (true) {
            unsigned literal_count = __builtin_clz(copies);
            Ending ending = put_literals(output, bytes, smaller(literal_count, output->limit - output->size));
            if (ending != RUNNING) return ending;
            copies <<= literal_count + 1;
            if (!copies || output->size == output->limit) break;
            ending = expand_copy(kind, words, bytes, output);
            if (ending != RUNNING) return ending;
        }
    }
    return COMPLETE;
}

#define ONE_STREAM(name, kind)                                                                                    \
    EXPORT Ending name(const uint8_t *packed, size_t packed_size, uint8_t *plain, size_t size, Counts *counts) { \
        Input input = {packed, packed_size, 0};                                                                   \
        Output output = {plain, size, 0};                                                                         \
        return finish(expand(kind, &input, &input, &input, &output), &input, &output, counts);                    \
    }

ONE_STREAM(yaz0_expand, YAZ0)
ONE_STREAM(lz10_expand, LZ10)
ONE_STREAM(lz11_expand, LZ11)

// `packed` starts at the header's two offsets, which count from 8 bytes before that.
EXPORT Ending yay0_expand(const uint8_t *packed, size_t packed_size, uint8_t *plain, size_t size, Counts *counts) {
    Input flags = {packed, packed_size, 8}, words = flags, bytes = flags;
    Output output = {plain, size, 0};
    if (packed_size < 8) return finish(TRUNCATED, &flags, &output, counts);
    words.position = larger(__builtin_bswap32(load_4_bytes(packed)), 8) - 8;
    bytes.position = larger(__builtin_bswap32(load_4_bytes(packed + 4)), 8) - 8;
    Ending ending = expand(YAZ0, &flags, &words, &bytes, &output);
    bytes.position = larger(bytes.position, larger(flags.position, words.position));
    return finish(ending, &bytes, &output, counts);
}
