// Texels that are stored in rows. The level counts as one long row, of which a work group takes TILE_WIDTH texels.
// An invocation reads four words at a time, or three for 24-bit texels, and writes all their texels.
// The last of those may lie past the level's end: the host leaves room for them.

const uint TEXELS_AT_ONCE = BITS == 24 ? 4u : 128u / BITS;

// Value `number` of those in the words. Both shifts are constants once the loop below is unrolled.
uint value_in(uvec4 words, uint number) {
    uint word = number * BITS >> 5;
    uint shift = number * BITS & 31u;
#if BITS == 24
    return lowest_value(join_words(words[word], words[word + 1u], shift));
#else
    return lowest_value(words[word] >> shift);
#endif
}

uvec4 four_values(uvec4 words, uint first) {
    return uvec4(value_in(words, first), value_in(words, first + 1u),
                 value_in(words, first + 2u), value_in(words, first + 3u));
}

// The words hold the level's texels from number `first` on.
void store_run(DecodeJob job, uint first, uvec4 words) {
    for (uint n = 0u; n < TEXELS_AT_ONCE; n += 4u) {
        store_quad(job, (first + n) >> 2, quad_colours(job, four_values(words, n)));
    }
}

void decode_rows(DecodeJob job) {
    uint end = min(job.corner + TILE_WIDTH, job.width * job.height);
#if RAGGED
    for (uint n = job.corner + gl_LocalInvocationIndex; n < end; n += gl_WorkGroupSize.x) {
        uint value = fetch(job.source, n / job.width * job.stored_width + n % job.width);
        store_texels(job, n, 1u, quad_colours(job, uvec4(value)));
    }
#else
    uint first = job.corner + gl_LocalInvocationIndex * TEXELS_AT_ONCE;
    for (; first < end; first += gl_WorkGroupSize.x * TEXELS_AT_ONCE) {
        store_run(job, first, sixteen_bytes(job.source + (first >> 1) * (BITS >> 2)));
    }
#endif
}
