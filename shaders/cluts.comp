#version 430
// Turns stored CLUTs of one entry format and order into colours in index order, a work group to each.

layout(local_size_x = GROUP_SIZE) in;

#include "common/job.glsl"
#include "common/unpack.glsl"
#include "common/colour.glsl"

layout(std430, binding = 3) restrict writeonly buffer Cluts { uvec4 clut_quads[]; };

// The entry that is stored at a position. Past the CLUT's end it is transparent black.
uint clut_entry(DecodeJob job, uint position) {
    uint value = fetch(job.source, min(position, job.width - 1u));
    return position < job.width ? direct_colour(job, value) : 0u;
}

uint clut_linear(DecodeJob job, uint index) { return clut_entry(job, index); }

#include CONSOLE
#include "common/defaults.glsl"

void main() {
    DecodeJob job = this_job();
    for (uint quad = gl_LocalInvocationIndex; quad < 64u; quad += gl_WorkGroupSize.x) {
        uint first = quad * 4u;
        uvec4 colours = uvec4(CLUT_COLOUR(job, first), CLUT_COLOUR(job, first + 1u),
                              CLUT_COLOUR(job, first + 2u), CLUT_COLOUR(job, first + 3u));
        clut_quads[job.clut * 64u + quad] = colours | job.forced_bits;
    }
}
