// The PowerVR's twiddling, VQ and YUV422.

#ifdef DECODE_TILE

#if defined(FORMAT_DC_YUV422) || defined(FORMAT_DC_VQ_YUV422)
#define OWN_QUAD_COLOURS

// Divides by 2 to the power of `shift`, rounding toward zero.
int toward_zero(int value, int shift) { return sign(value) * (abs(value) >> shift); }

// Each has its Y in the high byte. The low bytes are U and V, which both share.
uvec2 pair_colours(uvec2 pair) {
    int u = int(pair.x & 0xFFu) - 128;
    int v = int(pair.y & 0xFFu) - 128;
    ivec3 chroma = ivec3(toward_zero(11 * v, 3), -toward_zero(11 * u + 22 * v, 5), toward_zero(55 * u, 5));
    return uvec2(pack_rgba(uvec4(clamp(int(pair.x >> 8) + chroma, 0, 255), 255)),
                 pack_rgba(uvec4(clamp(int(pair.y >> 8) + chroma, 0, 255), 255)));
}

uvec4 quad_colours(DecodeJob job, uvec4 values) {
#if RAGGED
    if (job.width == 1u) {  // it has no partner
        return uvec4(pack_rgba(uvec4(rgb565(values.x), 255)));
    }
#endif
    return uvec4(pair_colours(values.xy), pair_colours(values.zw));
}
#endif

// ... b1 b0 becomes ... 0 b1 0 b0
uint spread_bits(uint value) {
    value = (value | value << 8) & 0x00FF00FFu;
    value = (value | value << 4) & 0x0F0F0F0Fu;
    value = (value | value << 2) & 0x33333333u;
    return (value | value << 1) & 0x55555555u;
}

// The number of the texel at p: ... x1 y1 x0 y0 within a square of the shorter side, and square after square.
uint twiddled_position(DecodeJob job, uvec2 p) {
    uint side = min(job.width, job.height);
    uvec2 inside = p & (side - 1u);
    uvec2 square = p - inside;
    return (square.x + square.y) * side + (spread_bits(inside.x) << 1 | spread_bits(inside.y));
}

// An invocation takes a cell of 4x4 texels, which are 16 neighbours in the file.
#if BLOCK_WIDTH == 2

// Top left, bottom left, top right, bottom right: a twiddled 2x2. One past the codebook's end is zeros.
uvec4 codebook_entry(DecodeJob job, uint index) {
    uvec2 words = sixteen_bytes(job.source - job.codebook_distance + min(index, job.codebook_count) * 8u).xy;
    words = index < job.codebook_count ? words : uvec2(0);
    return uvec4(words.x & 0xFFFFu, words.x >> 16, words.y & 0xFFFFu, words.y >> 16);
}

uvec4[4] read_cell(DecodeJob job, uint position) {
    uint indices = sixteen_bytes(job.source + (position >> 2)).x;
    uvec4 quarters[4];
    for (uint n = 0u; n < 4u; n++) {
        quarters[n] = codebook_entry(job, indices >> n * 8u & 0xFFu);
    }
#if RAGGED
    quarters[0].x = job.width == 1u ? quarters[0].w : quarters[0].x;
#endif
    return quarters;
}

#else

uvec4[4] read_cell(DecodeJob job, uint position) {
    uint start = job.source + (position >> 1) * (BITS >> 2);
    uvec4 words;
    uvec4 quarters[4];
    for (uint n = 0u; n < 16u; n += 4u) {
        if (n % TEXELS_AT_ONCE == 0u) {
            words = sixteen_bytes(start + n * BITS / 8u);
        }
        quarters[n / 4u] = four_values(words, n % TEXELS_AT_ONCE);
    }
#if RAGGED && BITS == 4  // a 1x1 level is its byte's high nibble
    quarters[0].x = job.width == 1u ? quarters[0].y : quarters[0].x;
#endif
    return quarters;
}

#endif

void decode_twiddled(DecodeJob job) {
    const uint CELLS_ACROSS = TILE_WIDTH / 4u;
    uint cell_count = CELLS_ACROSS * ((min(job.height, TILE_HEIGHT) + 3u) / 4u);
    for (uint cell = gl_LocalInvocationIndex; cell < cell_count; cell += gl_WorkGroupSize.x) {
        uvec2 p = tile_corner(job) + uvec2(cell % CELLS_ACROSS, cell / CELLS_ACROSS) * 4u;
        if (is_inside(job, p)) {
            uvec4 quarters[4] = read_cell(job, twiddled_position(job, p));
            for (uint y = 0u; y < 4u; y++) {
                uvec4 left = quarters[y >> 1];
                uvec4 right = quarters[(y >> 1) + 2u];
                uvec4 values = (y & 1u) == 0u ? uvec4(left.xz, right.xz) : uvec4(left.yw, right.yw);
                store_quad_at(job, p + uvec2(0, y), quad_colours(job, values));
            }
        }
    }
}

#endif
