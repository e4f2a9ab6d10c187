#version 430
// Sums the channels of a decoded level in 8x8 cells, an invocation to each cell.

layout(local_size_x = 8, local_size_y = 8) in;

// A large level has several jobs, which take turns at each cell's rows: Mesa ends long loops.
struct DescribeJob {
    uint first_texel;
    uint width;
    uint height;
    uint share;
    uint share_count;
};

layout(std430, binding = 0) restrict writeonly buffer Sums { uvec4 sums[]; };
layout(std430, binding = 1) restrict readonly buffer Jobs { DescribeJob jobs[]; };
layout(std430, binding = 2) restrict readonly buffer Rgba { uint texels[]; };

void main() {
    DescribeJob job = jobs[gl_WorkGroupID.x];
    uvec2 size = uvec2(job.width, job.height);
    uvec2 start = gl_LocalInvocationID.xy * size >> 3;
    uvec2 end = max((gl_LocalInvocationID.xy + 1u) * size >> 3, start + 1u);

    uvec4 sum = uvec4(0u);
    for (uint y = start.y + job.share; y < end.y; y += job.share_count) {
        uint row = job.first_texel + y * job.width;
        for (uint x = start.x; x < end.x; x++) {
            sum += uvec4(texels[row + x]) >> uvec4(0u, 8u, 16u, 24u) & 0xFFu;
        }
    }
    sums[gl_WorkGroupID.x * 64u + gl_LocalInvocationIndex] = sum;
}
