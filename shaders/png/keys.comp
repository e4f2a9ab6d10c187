#version 430
// Turns each colour of a CLUT into its bits once, a work group to each CLUT. In the colour's place it leaves a key,
// which the texel kernels then copy as if it were one: Adler-32's share for b << 18 | that for a << 8 | the index.

layout(local_size_x = GROUP_SIZE) in;

#include "png/records.glsl"

layout(std430, binding = 3) restrict buffer Cluts { uint cluts[]; };
layout(std430, binding = 6) restrict writeonly buffer Literals { uvec2 literals[]; };
layout(std430, binding = 7) restrict readonly buffer Jobs { uvec2 cluts_and_codes[]; };

void main() {
    uvec2 job = cluts_and_codes[gl_WorkGroupID.x];
    for (uint index = gl_LocalInvocationIndex; index < 256u; index += gl_WorkGroupSize.x) {
        uint entry = job.x * 256u + index;
        uint colour = cluts[entry];
        uvec2 shares = adler_shares(colour);
        literals[entry] = literal_bits(job.y, colour);
        cluts[entry] = shares.y << 18 | shares.x << 8 | index;
    }
}
