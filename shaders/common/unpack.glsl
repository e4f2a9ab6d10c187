// From raw file bytes to stored values. The host defines BITS, the size of a value, and BIG_ENDIAN.
// It pads the buffer, so that reading a few words past a level's end is safe.

layout(std430, binding = 0) restrict readonly buffer Stored { uint stored[]; };

const uint VALUE_MASK = 0xFFFFFFFFu >> (32u - BITS);

uint swap_bytes(uint word) {
    uint pairs = (word & 0x00FF00FFu) << 8 | (word >> 8 & 0x00FF00FFu);
    return pairs << 16 | pairs >> 16;
}

// The 32 bits that start `shift` bits into `low`. A shift by 32 is undefined, so `high` moves in two steps.
uint join_words(uint low, uint high, uint shift) { return low >> shift | high << 1 << (31u - shift); }

uvec4 four_words(uint first) { return uvec4(stored[first], stored[first + 1u], stored[first + 2u], stored[first + 3u]); }

// The 16 bytes from any byte offset.
uvec4 sixteen_bytes(uint offset) {
    uvec4 low = four_words(offset >> 2);
    uvec4 high = uvec4(low.yzw, stored[(offset >> 2) + 4u]);
    uint shift = (offset & 3u) * 8u;
    return low >> shift | high << 1 << (31u - shift);
}

// The value in the lowest bits of a word.
uint lowest_value(uint word) {
#if BIG_ENDIAN && BITS > 8
    return swap_bytes(word) >> (32u - BITS);
#else
    return word & VALUE_MASK;
#endif
}

// Value number `position` of an array that starts at byte `offset`. A byte's low nibble comes first.
uint fetch(uint offset, uint position) {
    uint nibble = offset * 2u + position * (BITS >> 2);
    uint word = nibble >> 3;
    return lowest_value(join_words(stored[word], stored[word + 1u], (nibble & 7u) * 4u));
}
