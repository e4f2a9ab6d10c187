// Sega's PRS. Flag bits come lowest first from flag bytes, each read from the stream when a bit is needed.
//
//   1          a literal byte
//   0 0 a b    copy 2a + b + 2 bytes; a byte n gives the distance 256 - n
//   0 1        a u16 v, where 0 ends the stream: distance 8192 - (v >> 3), and length (v & 7) + 2,
//              or if v & 7 is 0, the next byte + 1

#include "lz.h"

typedef struct {
    unsigned bits;  // zeros above the `count` that are left
    unsigned count;
} Flags;

static inline void refill(Flags *flags, Input *input) {
    if (flags->count == 0) *flags = (Flags){next_byte(input), 8};
}

static inline void drop(Flags *flags, unsigned count) {
    flags->bits >>= count;
    flags->count -= count;
}

static inline unsigned next_flag(Flags *flags, Input *input) {
    refill(flags, input);
    unsigned flag = flags->bits & 1;
    drop(flags, 1);
    return flag;
}

// Its first flag has been read.
static inline Ending expand_copy(Flags *flags, Input *input, Output *output) {
    size_t distance, length;
    if (next_flag(flags, input)) {
        unsigned word = next_byte(input);
        word |= next_byte(input) << 8;
        if (word == 0) return has_overrun(input) ? TRUNCATED : COMPLETE;
        distance = 8192 - (word >> 3);
        length = word & 7 ? (word & 7) + 2 : next_byte(input) + 1;
    } else {
        length = 2 * next_flag(flags, input) + 2;
        length += next_flag(flags, input);
        distance = 256 - next_byte(input);
    }
    return has_overrun(input) ? TRUNCATED : put_copy(output, distance, length);
}

EXPORT Ending prs_expand(const uint8_t *packed, size_t packed_size, uint8_t *plain, size_t limit, Counts *counts) {
    Input input = {packed, packed_size, 0};
    Output output = {plain, limit, 0};
    Flags flags = {0, 0};
    Ending ending = RUNNING;
    while (ending == RUNNING) {
        refill(&flags, &input);
        unsigned literal_count = __builtin_ctz(~flags.bits);
        drop(&flags, literal_count);
        ending = put_literals(&output, &input, literal_count);
        if (ending == RUNNING && flags.count) {
            drop(&flags, 1);
            ending = expand_copy(&flags, &input, &output);
        }
    }
    return finish(ending, &input, &output, counts);
}
