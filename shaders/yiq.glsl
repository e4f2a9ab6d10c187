// Glide's narrow-channel compression. The table is 16 Y words, then four I and four Q entries of R, G, B.

uint yiq_word(uint table, uint number) { return fetch(16u | FORMAT_BIG_ENDIAN, table, number); }

ivec3 chroma(uint table, uint first) {
    ivec3 words = ivec3(yiq_word(table, first), yiq_word(table, first + 1u), yiq_word(table, first + 2u));
    return bitfieldExtract(words, 0, 9);  // extends the sign
}

// The index is y3 y2 y1 y0 i1 i0 q1 q0.
uint yiq_colour(uint table, uint index) {
    int y = int(yiq_word(table, index >> 4) & 0xFFu);
    ivec3 i = chroma(table, 16u + 3u * (index >> 2 & 3u));
    ivec3 q = chroma(table, 28u + 3u * (index & 3u));
    return pack_rgba(uvec4(clamp(y + i + q, 0, 255), 255));
}
