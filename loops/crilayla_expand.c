// CRI's CRILAYLA. The stream is read from its last byte to its first, each from its top bit, and the output is
// written backwards too.
//
//   0   8 bits: a literal byte
//   1   13 bits: the distance less 3. Then the length less 3, as a sum of fields of 2, 3, 5, 8, 8... bits,
//       which ends with the first that is not all ones.

#include "lz.h"

// At least 57 bits from that position on, at the top of the word. Before the stream's start there are zeros.
static inline uint64_t peek(const uint8_t *packed, size_t size, size_t position) {
    size_t passed = position / 8;
    uint64_t word = 0;
    if (passed + 8 <= size) {
        word = load_8_bytes(packed + size - passed - 8);
    } else {
        for (size_t n = passed; n < passed + 8; n++) word = word << 8 | (n < size ? packed[size - 1 - n] : 0);
    }
    return word << position % 8;
}

static inline unsigned take(uint64_t *window, size_t *position, unsigned count) {
    unsigned value = *window >> (64 - count);
    *window <<= count;
    *position += count;
    return value;
}

static void reverse(uint8_t *bytes, size_t size) {
    size_t front = 0, back = size;
    for (; front + 16 <= back; front += 8, back -= 8) {
        uint64_t first = __builtin_bswap64(load_8_bytes(bytes + front));
        uint64_t last = __builtin_bswap64(load_8_bytes(bytes + back - 8));
        __builtin_memcpy(bytes + front, &last, 8);
        __builtin_memcpy(bytes + back - 8, &first, 8);
    }
    for (; front + 1 < back; front++, back--) {
        uint8_t first = bytes[front];
        bytes[front] = bytes[back - 1];
        bytes[back - 1] = first;
    }
}

// It makes the bytes in the stream's order, and turns them round at the end.
EXPORT Ending crilayla_expand(const uint8_t *packed, size_t packed_size, uint8_t *plain, size_t size, Counts *counts) {
    Output output = {plain, size, 0};
    Ending ending = RUNNING;
    size_t position = 0;  // in bits
    while (ending == RUNNING && output.size < size) {
        uint64_t window = peek(packed, packed_size, position);
        for (int n = 0; n < 3 && !(window >> 63) && output.size < size; n++) {  // that leaves 30 bits for a copy
            unsigned byte = take(&window, &position, 9);
            if (plain) plain[output.size] = byte;
            output.size++;
        }
        if (window >> 63 && output.size < size) {
            size_t distance = (take(&window, &position, 14) & 0x1FFF) + 3, length = take(&window, &position, 2) + 3;
            if (length == 6) length += take(&window, &position, 3);
            if (length == 13) length += take(&window, &position, 5);
            for (unsigned field = length == 44 ? 255 : 0; field == 255; length += field) {
                window = peek(packed, packed_size, position);
                field = take(&window, &position, 8);
            }
            ending = put_copy(&output, distance, smaller(length, size - output.size));
        }
        if (position > packed_size * 8) ending = TRUNCATED;
    }
    if (plain) reverse(plain, output.size);
    *counts = (Counts){output.size, smaller((position + 7) / 8, packed_size)};
    return ending == RUNNING ? COMPLETE : ending;
}
