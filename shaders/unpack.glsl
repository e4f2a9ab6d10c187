// From raw file bytes to stored values.

layout(std430, binding = 0) restrict readonly buffer Stored { uint stored[]; };

// A format word: the bits in a value, and its byte order.
const uint FORMAT_BITS = 63u;
const uint FORMAT_BIG_ENDIAN = 64u;

uint swap_bytes(uint word) {
    uint pairs = (word & 0x00FF00FFu) << 8 | (word >> 8 & 0x00FF00FFu);
    return pairs << 16 | pairs >> 16;
}

// Value number `position` of an array that starts at byte `offset`. A byte's low nibble comes first.
uint fetch(uint format, uint offset, uint position) {
    uint bits = format & FORMAT_BITS;
    uint nibble = offset * 2u + position * (bits / 4u);
    uint shift = nibble % 8u * 4u;
    uint word = stored[nibble / 8u] >> shift;
    if (shift + bits > 32u) {  // only 24-bit values straddle two words
        word |= stored[nibble / 8u + 1u] << (32u - shift);
    }
    uint unused = 32u - bits;
    return ((format & FORMAT_BIG_ENDIAN) != 0u ? swap_bytes(word) : word << unused) >> unused;
}
