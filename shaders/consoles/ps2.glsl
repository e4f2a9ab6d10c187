// The PS2's CLUT order and swizzles.

#ifdef CLUT_COLOUR

// CSM1 stores a palette with bits 3 and 4 of the index exchanged.
uint csm1_position(uint index) { return (index & ~0x18u) | (index & 0x08u) << 1 | (index & 0x10u) >> 1; }

uint clut_csm1(DecodeJob job, uint index) { return clut_entry(job, csm1_position(index)); }

#define LANES 2
#include "consoles/gs_address.glsl"

// The entries are also swizzled, as a PSMCT16 texture of 16x16.
uint clut_csm1_ct32(DecodeJob job, uint index) {
    uvec2 p = uvec2(csm1_position(index) % 16u, csm1_position(index) / 16u);
    return clut_entry(job, upload_position(uvec2(16), p) * 2u + psmct16_address(p).lane);
}

#elif defined(ORDER_PSP)

// The PSP's tiles are 16 bytes by 8 rows. `byte` counts within the row.
uint psp_offset(DecodeJob job, uint byte, uint y) {
    uint row_size = job.width * BITS >> 3;
    return job.source + (y & ~7u) * row_size + (byte >> 4) * 128u + (y & 7u) * 16u + (byte & 15u);
}

uvec4 psp_run(DecodeJob job, uvec2 p) {
    uint byte = p.x * BITS >> 3;
#if BITS == 24  // the three words of a run may lie in two tiles
    return uvec4(sixteen_bytes(psp_offset(job, byte, p.y)).x, sixteen_bytes(psp_offset(job, byte + 4u, p.y)).x,
                 sixteen_bytes(psp_offset(job, byte + 8u, p.y)).x, 0u);
#else
    return sixteen_bytes(psp_offset(job, byte, p.y));
#endif
}

void decode_psp(DecodeJob job) {
    const uint RUNS_ACROSS = TILE_WIDTH / TEXELS_AT_ONCE;
    for (uint run = gl_LocalInvocationIndex; run < RUNS_ACROSS * TILE_HEIGHT; run += gl_WorkGroupSize.x) {
        uvec2 p = tile_corner(job) + uvec2(run % RUNS_ACROSS * TEXELS_AT_ONCE, run / RUNS_ACROSS);
        if (is_inside(job, p)) {
            store_run(job, p.y * job.width + p.x, psp_run(job, p));
        }
    }
}

#elif !defined(ORDER_ROWS)

// The texels in a pixel of the upload. 4-bit texels that go up as PSMCT16 lie as 8-bit ones in PSMCT32 do.
#if BITS == 8 || defined(ORDER_CT16)
#define LANES 4
#elif BITS == 4
#define LANES 8
#else
#define LANES 2
#endif

#include "consoles/gs_address.glsl"

// Four neighbouring texels have the same lane in four neighbouring pixels. So an invocation reads four pixels, and
// writes a quad for each lane. A page has 512 such runs of pixels, numbered by the bits that neither the lane
// nor the place in the quad takes:
//   PSMCT16  y5 y4 y3 y2 y1 y0 x5 x4 x2
//   PSMT8    y5 y4 y3 y2 y0 x6 x5 x4 x2
//   PSMT4    y6 y5 y4 y3 y2 y0 x6 x5 x2
uvec2 run_corner(uint run) {
#if LANES == 2
    return uvec2((run & 6u) << 3 | bit(run, 0) << 2, run >> 3);
#elif LANES == 4
    return uvec2((run & 14u) << 3 | bit(run, 0) << 2, run >> 5 << 2 | bit(run, 4));
#else
    return uvec2((run & 6u) << 4 | bit(run, 0) << 2, run >> 4 << 2 | bit(run, 3));
#endif
}

// From the quad in lane 0 to that in another lane. In the indexed modes, y1 also flips x2.
uvec2 lane_corner(uvec2 p, uint lane) {
#if LANES == 2
    return uvec2(p.x | lane << 3, p.y);
#else
    uint y1 = bit(lane, 0);
    return uvec2((p.x ^ y1 << 2) | lane >> 1 << 3, p.y | y1 << 1);
#endif
}

uvec4 four_pixels(DecodeJob job, uint position) {
#if defined(ORDER_SWIZZLED)  // whole pages, which the host aligns to a word
    return four_words((job.source >> 2) + position);
#elif defined(ORDER_CT16)
    uvec2 words = sixteen_bytes(job.source + position * 2u).xy;
    return uvec4(words.x, words.x >> 16, words.y, words.y >> 16);
#else
    return sixteen_bytes(job.source + position * 4u);
#endif
}

void decode_page(DecodeJob job) {
    for (uint run = gl_LocalInvocationIndex; run < 512u; run += gl_WorkGroupSize.x) {
        uvec2 p = tile_corner(job) + run_corner(run);
#ifndef ORDER_SWIZZLED
        if (p.x >= job.stored_width || p.y >= job.height) {
            continue;
        }
#endif
        uvec4 pixels = four_pixels(job, upload_position(uvec2(job.stored_width, job.height), p));
        for (uint lane = 0u; lane < LANES; lane++) {
            uvec2 corner = lane_corner(p, lane);
            uvec4 values = pixels >> lane * BITS & VALUE_MASK;
#if RAGGED
            store_quad_at(job, corner, quad_colours(job, values));
#else
            store_quad(job, (corner.y * job.width + corner.x) >> 2, quad_colours(job, values));
#endif
        }
    }
}

#define decode_swizzled decode_page
#define decode_ct32 decode_page
#define decode_ct32t decode_page
#define decode_ct16 decode_page

#endif
