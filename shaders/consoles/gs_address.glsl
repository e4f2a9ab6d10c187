// Swizzle. The game uploads a level to GS memory as a PSMCT32 image and samples it in another mode,
// so a texel is found by its GS address in that mode, and then by the PSMCT32 pixel that has that address.
// Bit lists run from the highest bit; bx and by count blocks.

struct GsAddress {
    uvec2 page;
    uint block;  // of 32 in the page
    uint word;   // of 64 in the block
    uint lane;   // which texel of the word
};

uint bit(uint value, int number) { return value >> number & 1u; }

// bx2 by1 bx1 by0 bx0
uint wide_page_block(uvec2 b) {
    return bit(b.x, 2) << 4 | bit(b.y, 1) << 3 | bit(b.x, 1) << 2 | bit(b.y, 0) << 1 | bit(b.x, 0);
}

// by2 bx1 by1 bx0 by0: the same with x and y exchanged
uint tall_page_block(uvec2 b) { return wide_page_block(b.yx); }

// y2 y1 x2 x1 y0 x0
uint colour_word(uvec2 p) { return (p.y & 6u) << 3 | (p.x & 6u) << 1 | bit(p.y, 0) << 1 | bit(p.x, 0); }

// y3 y2 (x2^y1^y2) x1 y0 x0
uint indexed_word(uvec2 p) {
    uint rotation = bit(p.y, 1) ^ bit(p.y, 2);
    return (p.y & 12u) << 2 | ((p.x & 6u) ^ rotation << 2) << 1 | bit(p.y, 0) << 1 | bit(p.x, 0);
}

// Page 64x64, block 16x8, lane x3.
GsAddress psmct16_address(uvec2 p) {
    return GsAddress(p / 64u, tall_page_block(p / uvec2(16, 8)), colour_word(p), bit(p.x, 3));
}

// Page 128x64, block 16x16, lane x3 y1.
GsAddress psmt8_address(uvec2 p) {
    uint lane = bit(p.x, 3) << 1 | bit(p.y, 1);
    return GsAddress(p / uvec2(128, 64), wide_page_block(p / 16u), indexed_word(p), lane);
}

// Page 128x128, block 32x16, lane x4 x3 y1.
GsAddress psmt4_address(uvec2 p) {
    uint lane = (p.x >> 2 & 6u) | bit(p.y, 1);
    return GsAddress(p / 128u, tall_page_block(p / uvec2(32, 16)), indexed_word(p), lane);
}

// Page 64x32, block 8x8: wide_page_block and colour_word, undone.
uvec2 psmct32_pixel(GsAddress a) {
    uvec2 block = uvec2(bit(a.block, 4) << 2 | bit(a.block, 2) << 1 | bit(a.block, 0),
                        bit(a.block, 3) << 1 | bit(a.block, 1));
    uvec2 pixel = uvec2((a.word >> 1 & 6u) | bit(a.word, 0), (a.word >> 3 & 6u) | bit(a.word, 1));
    return a.page * uvec2(64, 32) + block * 8u + pixel;
}

// Which pixel of the upload holds the texel at p, if the level is made of whole pages.
uvec2 upload_pixel(uvec2 p) {
#if LANES == 8
    return psmct32_pixel(psmt4_address(p));
#elif LANES == 4
    return psmct32_pixel(psmt8_address(p));
#else
    return psmct32_pixel(psmct16_address(p));
#endif
}

// The same as a count of pixels from the upload's first, for a level of any size that the swizzle can have.
uint upload_position(uvec2 size, uvec2 p) {
    uvec2 pixel = upload_pixel(p);
#if LANES == 4 || defined(ORDER_SWIZZLED)
    return pixel.y * (LANES == 2 ? size.x : size.x / 2u) + pixel.x;
#elif LANES == 2
    // Within a page the blocks are transposed, so a level under a page is uploaded with its sides exchanged.
    return pixel.y * (all(equal(size % 64u, uvec2(0))) ? size.x : size.y) + pixel.x;
#else
    uvec2 pages = max(size / 128u, 1u);
    uvec2 page = p / 128u;
    uvec2 page_upload = min(size.yx, 128u) / uvec2(2, 4);
#ifdef ORDER_CT32T
    uint page_number = page.y * pages.x + page.x;
    pixel = uvec2(page_number % pages.y, page_number / pages.y) * uvec2(64, 32) + pixel % uvec2(64, 32);
    return pixel.y * (size.y / 2u) + pixel.x;
#else
    pixel = page * page_upload + pixel % uvec2(64, 32);
    return pixel.y * pages.x * page_upload.x + pixel.x;
#endif
#endif
}
