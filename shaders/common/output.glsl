// Stores quads: four neighbouring texels of a row.

#if WIDE_STORES
// llvmpipe stores element by element, so two wide ones take half as long as four.
layout(std430, binding = 2) restrict writeonly buffer Rgba { u64vec2 quads[]; };

void store_quad(DecodeJob job, uint number, uvec4 colours) {
    quads[job.target + number] = u64vec2(packUint2x32(colours.xy), packUint2x32(colours.zw));
}
#else
layout(std430, binding = 2) restrict writeonly buffer Rgba { uvec4 quads[]; };

void store_quad(DecodeJob job, uint number, uvec4 colours) { quads[job.target + number] = colours; }
#endif
