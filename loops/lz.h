// What every LZ expander needs: bytes in, and literals and copies out, all within bounds.
#pragma once

#include "common.h"

// gpudec/_containers/compressions/lz.py has the same numbers.
typedef enum { RUNNING, COMPLETE, TRUNCATED, BAD_DISTANCE, TOO_LONG } Ending;

// Reading past the end gives zeros, and moves `position` on all the same. So one check serves a whole token.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    size_t position;
} Input;

// Without `bytes`, the output is only measured.
typedef struct {
    uint8_t *bytes;
    size_t limit;
    size_t size;
} Output;

typedef struct {
    size_t produced;
    size_t consumed;
} Counts;

static inline bool has_overrun(const Input *input) { return input->position > input->size; }

static inline unsigned next_byte(Input *input) {
    size_t position = input->position++;
    return position < input->size ? input->bytes[position] : 0;
}

// Up to eight. Where there is room, all eight are written: the next token overwrites those that are too many.
static inline Ending put_literals(Output *output, Input *input, size_t count) {
    if (output->bytes && input->position + 8 <= input->size && output->size + 8 <= output->limit) {
        copy_8_bytes(output->bytes + output->size, input->bytes + input->position);
        output->size += count;
        input->position += count;
        return RUNNING;
    }
    for (; count; count--) {
        unsigned byte = next_byte(input);
        if (has_overrun(input)) return TRUNCATED;
        if (output->size == output->limit) return TOO_LONG;
        if (output->bytes) output->bytes[output->size] = byte;
        output->size++;
    }
    return RUNNING;
}

static inline Ending put_copy(Output *output, size_t distance, size_t length) {
    if (distance > output->size) return BAD_DISTANCE;
    size_t room = output->limit - output->size;
    if (length > room) return TOO_LONG;
    if (output->bytes) {
        uint8_t *to = output->bytes + output->size;
        const uint8_t *from = to - distance;
        if (distance >= 8 && length + 8 <= room) {
            for (size_t done = 0; done < length; done += 8) copy_8_bytes(to + done, from + done);
        } else {  // it may overlap its own output, and then a pattern repeats
#pragma clang loop vectorize(disable) unroll(disable)
            for (size_t done = 0; done < length; done++) to[done] = from[done];
        }
    }
    output->size += length;
    return RUNNING;
}

// For a stream that has no end mark, and stops at its stated size, even inside a copy.
static inline Ending put_last_or_copy(Output *output, const Input *input, size_t distance, size_t length) {
    return has_overrun(input) ? TRUNCATED : put_copy(output, distance, smaller(length, output->limit - output->size));
}

static inline Ending finish(Ending ending, const Input *input, const Output *output, Counts *counts) {
    counts->produced = output->size;
    counts->consumed = smaller(input->position, input->size);
    return ending;
}
