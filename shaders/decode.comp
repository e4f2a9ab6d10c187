#version 430
#extension GL_GOOGLE_include_directive : require
// Decodes a batch: any mix of formats, sizes and levels in one dispatch, a work group to each tile.

#include "job.glsl"
#include "unpack.glsl"
#include "gs_address.glsl"
#include "colour.glsl"
#include "yiq.glsl"
#include "palette.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 1) restrict readonly buffer Jobs { Job jobs[]; };
layout(std430, binding = 2) restrict readonly buffer Tiles { uint job_of_tile[]; };
layout(std430, binding = 3) restrict writeonly buffer Rgba { uvec4 quads[]; };

shared uint clut[256];

// The stored values of the four texels from `first`, counted in rows.
uvec4 fetch_quad(Job job, uint first) {
    uint bits = job.texel_format & FORMAT_BITS;
    uvec4 positions;
    if ((job.flags & SWIZZLED) != 0u) {
        // Four neighbours have the same lane in four neighbouring words.
        uvec2 p = uvec2(first % job.width, first / job.width);
        positions = swizzled_position(bits, job.width, p) + uvec4(0, 1, 2, 3) * (32u / bits);
    } else {
        // The last quad may reach past the level. Its output is padded for that, but its input is not.
        positions = min(first + uvec4(0, 1, 2, 3), job.texel_count - 1u);
    }
    return uvec4(fetch(job.texel_format, job.source, positions.x),
                 fetch(job.texel_format, job.source, positions.y),
                 fetch(job.texel_format, job.source, positions.z),
                 fetch(job.texel_format, job.source, positions.w));
}

uvec4 colour_quad(Job job, Fields fields, uvec4 values) {
    if ((job.flags & LOOKUP_MASK) == 0u) {
        return uvec4(direct_colour(fields, values.x, job.flags), direct_colour(fields, values.y, job.flags),
                     direct_colour(fields, values.z, job.flags), direct_colour(fields, values.w, job.flags));
    }
    uvec4 index = values & 0xFFu;
    uvec4 colours = uvec4(clut[index.x], clut[index.y], clut[index.z], clut[index.w]);
    // Where an indexed texel has alpha of its own, that is the byte above the index.
    return fields.mask.a == 0u ? colours : (colours & ~OPAQUE) | values >> 8 << 24;
}

void main() {
    uint tile = gl_WorkGroupID.x;
    Job job = jobs[job_of_tile[tile]];

    if ((job.flags & LOOKUP_MASK) != 0u) {
        uint count = (job.texel_format & FORMAT_BITS) == 4u ? 16u : 256u;
        for (uint index = gl_LocalInvocationIndex; index < count; index += gl_WorkGroupSize.x) {
            clut[index] = table_colour(job, index);
        }
    }
    memoryBarrierShared();
    barrier();

    Fields fields = read_fields(job.texel_fields);
    uint forced = (job.flags & FORCE_OPAQUE) != 0u ? OPAQUE : 0u;
    uint start = (tile - job.first_tile) * TILE_TEXELS;
    uint end = min(start + TILE_TEXELS, job.texel_count);
    for (uint first = start + gl_LocalInvocationIndex * 4u; first < end; first += gl_WorkGroupSize.x * 4u) {
        quads[job.target + first / 4u] = colour_quad(job, fields, fetch_quad(job, first)) | forced;
    }
}
