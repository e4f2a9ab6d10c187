// The colour of a texel, directly or through the CLUTs that cluts.comp has expanded. The host defines INDEX_BITS.

#if CLUTS_AS_UNIFORMS
// llvmpipe reads a uniform block for all lanes at once, and a storage buffer lane by lane. A block holds 64 CLUTs.
layout(std140, binding = FIRST_CLUT_BLOCK) uniform Cluts { uvec4 quads[4096]; } clut_blocks[CLUT_BLOCKS];

uint clut_colour(DecodeJob job, uint index) {
    return clut_blocks[job.clut >> 6].quads[(job.clut & 63u) * 64u + (index >> 2)][index & 3u];
}
#else
layout(std430, binding = 3) restrict readonly buffer Cluts { uint cluts[]; };

uint clut_colour(DecodeJob job, uint index) { return cluts[job.clut * 256u + index]; }
#endif

uint texel_colour(DecodeJob job, uint value) {
#if INDEX_BITS == 0
    return direct_colour(job, value) | job.forced_bits;
#elif ALPHA_BITS == 0
    return clut_colour(job, value);
#else
    uint index = value & (1u << INDEX_BITS) - 1u;
    return clut_colour(job, index) & ~OPAQUE | alpha_of(job, value) << 24 | job.forced_bits;
#endif
}

// Of four neighbours in a row. See defaults.glsl.
uvec4 quad_colours(DecodeJob job, uvec4 values);
