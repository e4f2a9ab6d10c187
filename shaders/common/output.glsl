// Stores quads: four neighbouring texels of a row.

#if RAGGED
layout(std430, binding = 2) restrict writeonly buffer Rgba { uint texels[]; };

void store_texels(DecodeJob job, uint first, uint count, uvec4 colours) {
    for (uint n = 0u; n < 4u; n++) {
        if (n < count) {
            texels[job.target * 4u + first + n] = colours[n];
        }
    }
}

void store_quad(DecodeJob job, uint number, uvec4 colours) { store_texels(job, number * 4u, 4u, colours); }
#elif WIDE_STORES
// llvmpipe stores element by element, so two wide ones take half as long as four.
layout(std430, binding = 2) restrict writeonly buffer Rgba { u64vec2 quads[]; };

void store_quad(DecodeJob job, uint number, uvec4 colours) {
    quads[job.target + number] = u64vec2(packUint2x32(colours.xy), packUint2x32(colours.zw));
}
#else
layout(std430, binding = 2) restrict writeonly buffer Rgba { uvec4 quads[]; };

void store_quad(DecodeJob job, uint number, uvec4 colours) { quads[job.target + number] = colours; }
#endif

bool is_inside(DecodeJob job, uvec2 p) { return p.x < job.width && p.y < job.height; }

// The quad that starts at p, as far as it lies inside the level.
void store_quad_at(DecodeJob job, uvec2 p, uvec4 colours) {
    if (is_inside(job, p)) {
#if RAGGED
        store_texels(job, p.y * job.width + p.x, job.width - p.x, colours);
#else
        store_quad(job, (p.y * job.width + p.x) >> 2, colours);
#endif
    }
}
