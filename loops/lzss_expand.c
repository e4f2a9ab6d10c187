// Sega's LZ01, and the Tales games' types 1 and 3. A flag byte comes before each eight tokens, lowest bit first.
//
//   1   a literal byte
//   0   bytes a and b: copy (b & 15) + 3 bytes from the ring's place a | b >> 4 << 8
//       In type 3, where b & 15 is 15: a run of (b >> 4) + 3 times a, or if b >> 4 is 0, a + 19 times the next byte

#include "lz.h"
#include "lzss.h"

static inline Ending put_run(Output *output, unsigned byte, size_t length) {
    length = smaller(length, output->limit - output->size);
    if (output->bytes) {
        uint8_t *to = output->bytes + output->size;
        uint64_t word = byte * 0x0101010101010101u;
        size_t done = 0;
        for (; done + 8 <= length; done += 8) __builtin_memcpy(to + done, &word, 8);
#pragma clang loop vectorize(disable) unroll(disable)
        for (; done < length; done++) to[done] = byte;
    }
    output->size += length;
    return RUNNING;
}

__attribute__((always_inline)) static inline Ending expand_copy(Lzss kind, Input *input, Output *output) {
    unsigned a = next_byte(input), b = next_byte(input);
    if (kind == TALES_3 && (b & 15) == 15) {
        unsigned byte = b >> 4 ? a : next_byte(input);
        return has_overrun(input) ? TRUNCATED : put_run(output, byte, b >> 4 ? (b >> 4) + 3 : a + 19);
    }
    if (has_overrun(input)) return TRUNCATED;
    size_t place = a | b >> 4 << 8, length = (b & 15) + 3;
    size_t distance = (first_write(kind) + output->size - place - 1) % RING_SIZE + 1;
    for (; length && distance > output->size && output->size < output->limit; length--) {
        if (output->bytes) output->bytes[output->size] = first_in_ring(kind, place++ % RING_SIZE);
        output->size++;
    }
    return length && output->size < output->limit ? put_last_or_copy(output, input, distance, length) : RUNNING;
}

__attribute__((always_inline)) static inline Ending expand(Lzss kind, Input *input, Output *output) {
    while (output->size < output->limit) {
        unsigned copies = (~next_byte(input) & 0xFF) | 0x100;  // a 1 for each, and then one more that ends them
        while (true) {
            unsigned literal_count = __builtin_ctz(copies);
            Ending ending = put_literals(output, input, smaller(literal_count, output->limit - output->size));
            if (ending != RUNNING) return ending;
            copies >>= literal_count + 1;
            if (!copies || output->size == output->limit) break;
            ending = expand_copy(kind, input, output);
            if (ending != RUNNING) return ending;
        }
    }
    return COMPLETE;
}

#define EXPANDER(name, kind)                                                                                      \
    EXPORT Ending name(const uint8_t *packed, size_t packed_size, uint8_t *plain, size_t size, Counts *counts) { \
        Input input = {packed, packed_size, 0};                                                                   \
        Output output = {plain, size, 0};                                                                         \
        return finish(expand(kind, &input, &output), &input, &output, counts);                                    \
    }

EXPANDER(lz01_expand, LZ01)
EXPANDER(tales_1_expand, TALES_1)
EXPANDER(tales_3_expand, TALES_3)

// The ring as if it had been written just before the first byte. A compressor puts it in front of its data.
EXPORT void lzss_first_ring(Lzss kind, uint8_t ring[RING_SIZE]) {
    for (size_t n = 0; n < RING_SIZE; n++) ring[n] = first_in_ring(kind, (first_write(kind) + n) % RING_SIZE);
}
