// The PS2's CLUT order and swizzle.

#ifdef CLUT_COLOUR

// CSM1 stores a palette with bits 3 and 4 of the index exchanged.
uint clut_csm1(DecodeJob job, uint index) {
    return clut_entry(job, (index & ~0x18u) | (index & 0x08u) << 1 | (index & 0x10u) >> 1);
}

#elif BITS <= 16

#include "families/gs_address.glsl"

// Four neighbouring texels have the same lane in four neighbouring words. So an invocation reads four words, and
// writes a quad for each lane. A page has 512 such runs of words, numbered by the bits that neither the lane
// nor the place in the quad takes:
//   PSMCT16  y5 y4 y3 y2 y1 y0 x5 x4 x2
//   PSMT8    y5 y4 y3 y2 y0 x6 x5 x4 x2
//   PSMT4    y6 y5 y4 y3 y2 y0 x6 x5 x2
uvec2 run_corner(uint run) {
#if BITS == 16
    return uvec2((run & 6u) << 3 | bit(run, 0) << 2, run >> 3);
#elif BITS == 8
    return uvec2((run & 14u) << 3 | bit(run, 0) << 2, run >> 5 << 2 | bit(run, 4));
#else
    return uvec2((run & 6u) << 4 | bit(run, 0) << 2, run >> 4 << 2 | bit(run, 3));
#endif
}

// From the quad in lane 0 to that in another lane. In the indexed modes, y1 also flips x2.
uvec2 lane_corner(uvec2 p, uint lane) {
#if BITS == 16
    return uvec2(p.x | lane << 3, p.y);
#else
    uint y1 = bit(lane, 0);
    return uvec2((p.x ^ y1 << 2) | lane >> 1 << 3, p.y | y1 << 1);
#endif
}

// The host aligns a swizzled level to a word.
void decode_swizzled(DecodeJob job) {
    for (uint run = gl_LocalInvocationIndex; run < 512u; run += gl_WorkGroupSize.x) {
        uvec2 p = tile_corner(job) + run_corner(run);
        uvec4 words = four_words((job.source >> 2) + swizzled_word(job.width, p));
        for (uint lane = 0u; lane < 32u / BITS; lane++) {
            uvec2 corner = lane_corner(p, lane);
            uvec4 values = words >> lane * BITS & VALUE_MASK;
            store_quad(job, (corner.y * job.width + corner.x) >> 2, quad_colours(job, values));
        }
    }
}

#endif
