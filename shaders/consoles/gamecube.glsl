// The GX's tiles, RGB5A3 and CMPR.

#ifdef FORMAT_GX_RGB5A3
#define OWN_DIRECT_COLOUR

// 1 r5 g5 b5, or 0 a3 r4 g4 b4, which are the format's fields.
uint direct_colour(DecodeJob job, uint value) {
    uint opaque = pack_rgba(uvec4(channel(value, 10u, 5u), channel(value, 5u, 5u), channel(value, 0u, 5u), 255));
    return value >= 0x8000u ? opaque : field_colour(job, value);
}
#endif

#ifdef DECODE_TILE

// A GX tile is 32 bytes, or twice that for ARGB8888. An invocation takes its upper or its lower half.
#if defined(FORMAT_GX_CMPR) || BITS == 4
const uvec2 HALF_TILE = uvec2(8, 4);
#elif BITS == 8
const uvec2 HALF_TILE = uvec2(8, 2);
#else
const uvec2 HALF_TILE = uvec2(4, 2);
#endif

#ifdef FORMAT_GX_ARGB8888
const uint TILE_BYTES = 64u;
#else
const uint TILE_BYTES = 32u;
#endif

uint half_tile_offset(DecodeJob job, uvec2 p) {
    uint tiles_across = (job.width + HALF_TILE.x - 1u) / HALF_TILE.x;
    uvec2 halves = p / HALF_TILE;
    return job.source + ((halves.y >> 1) * tiles_across + halves.x) * TILE_BYTES + (halves.y & 1u) * 16u;
}

#if defined(FORMAT_GX_CMPR)

// Two big-endian RGB565 colours, then a byte for each row, with the leftmost texel's code in its top two bits.
void decode_block(DecodeJob job, uvec2 p, uvec2 words) {
    uint ends = swap_bytes(words.x);
    uvec3 a = rgb565(ends >> 16);
    uvec3 b = rgb565(ends);
    bool has_four = (ends >> 16) > (ends & 0xFFFFu);
    uvec4 third = uvec4(has_four ? (5u * a + 3u * b) >> 3 : (a + b) >> 1, 255);
    uvec4 fourth = has_four ? uvec4((3u * a + 5u * b) >> 3, 255) : uvec4(third.rgb, 0);
    uvec4 colours = uvec4(pack_rgba(uvec4(a, 255)), pack_rgba(uvec4(b, 255)), pack_rgba(third), pack_rgba(fourth));
    colours |= job.forced_bits;
    for (uint y = 0u; y < 4u; y++) {
        uvec4 row;
        for (uint x = 0u; x < 4u; x++) {
            uint code = words.y >> (y * 8u + 6u - x * 2u);
            uvec2 pair = (code & 2u) == 0u ? colours.xy : colours.zw;
            row[x] = (code & 1u) == 0u ? pair.x : pair.y;
        }
        store_quad_at(job, p + uvec2(0, y), row);
    }
}

void decode_half_tile(DecodeJob job, uvec2 p, uint offset) {
    uvec4 words = sixteen_bytes(offset);
    decode_block(job, p, words.xy);
    decode_block(job, p + uvec2(4, 0), words.zw);
}

#elif defined(FORMAT_GX_ARGB8888)

// A tile is sixteen pairs A, R and then sixteen pairs G, B. Each word has the pairs of two texels.
uvec2 join_pairs(uint alpha_red, uint green_blue) {
    return uvec2(swap_bytes(alpha_red & 0xFFFFu | green_blue << 16), swap_bytes(alpha_red >> 16 | green_blue & ~0xFFFFu));
}

void decode_half_tile(DecodeJob job, uvec2 p, uint offset) {
    uvec4 alpha_red = sixteen_bytes(offset);
    uvec4 green_blue = sixteen_bytes(offset + 32u);
    for (uint y = 0u; y < 2u; y++) {
        uvec4 values = uvec4(join_pairs(alpha_red[y * 2u], green_blue[y * 2u]),
                             join_pairs(alpha_red[y * 2u + 1u], green_blue[y * 2u + 1u]));
        store_quad_at(job, p + uvec2(0, y), quad_colours(job, values));
    }
}

#else

void decode_half_tile(DecodeJob job, uvec2 p, uint offset) {
    uvec4 words = sixteen_bytes(offset);
    for (uint n = 0u; n < TEXELS_AT_ONCE; n += 4u) {
        uvec4 values = four_values(words, n);
#if BITS == 4  // the high nibble comes first
        values = values.yxwz;
#endif
        store_quad_at(job, p + uvec2(n % HALF_TILE.x, n / HALF_TILE.x), quad_colours(job, values));
    }
}

#endif

void decode_tiled(DecodeJob job) {
    const uint HALVES_ACROSS = TILE_WIDTH / HALF_TILE.x;
    uint rows = min(job.height - tile_corner(job).y, TILE_HEIGHT);
    uint half_count = HALVES_ACROSS * ((rows + HALF_TILE.y - 1u) / HALF_TILE.y);
    for (uint number = gl_LocalInvocationIndex; number < half_count; number += gl_WorkGroupSize.x) {
        uvec2 p = tile_corner(job) + uvec2(number % HALVES_ACROSS, number / HALVES_ACROSS) * HALF_TILE;
        if (is_inside(job, p)) {
            decode_half_tile(job, p, half_tile_offset(job, p));
        }
    }
}

#endif
