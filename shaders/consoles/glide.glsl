// Glide's narrow-channel compression. The table is 16 Y words, then four I and four Q entries of R, G, B.

#ifdef CLUT_COLOUR

// A big-endian word of 16 bits: the top half of a 32-bit palette entry that starts there.
uint yiq_word(DecodeJob job, uint number) { return fetch(job.source + 2u * number, 0u) >> 16; }

ivec3 chroma(DecodeJob job, uint first) {
    ivec3 words = ivec3(yiq_word(job, first), yiq_word(job, first + 1u), yiq_word(job, first + 2u));
    return bitfieldExtract(words, 0, 9);  // extends the sign
}

// The index is y3 y2 y1 y0 i1 i0 q1 q0.
uint clut_yiq(DecodeJob job, uint index) {
    int y = int(yiq_word(job, index >> 4) & 0xFFu);
    ivec3 i = chroma(job, 16u + 3u * (index >> 2 & 3u));
    ivec3 q = chroma(job, 28u + 3u * (index & 3u));
    return pack_rgba(uvec4(clamp(y + i + q, 0, 255), 255));
}

#endif
