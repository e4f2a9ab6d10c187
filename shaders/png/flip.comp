#version 430
// Turns a batch's pictures upside down in place, a work group to each band. A row changes places with its mirror.

layout(local_size_x = GROUP_SIZE) in;

#include "png/records.glsl"

layout(std430, binding = 2) restrict buffer Texels { uint texels[]; };

void main() {
    uint band = gl_WorkGroupID.x;
    Picture picture = pictures[bands[band].picture];
    uint top = (band - picture.first_band) * picture.band_rows;
    uint bottom = min(top + picture.band_rows, picture.height / 2u);
    uint end = bottom * picture.width;
    for (uint number = top * picture.width + gl_LocalInvocationIndex; number < end; number += gl_WorkGroupSize.x) {
        uint mirror = (picture.height - 1u - number / picture.width) * picture.width + number % picture.width;
        uint texel = texels[picture.first_texel + number];
        texels[picture.first_texel + number] = texels[picture.first_texel + mirror];
        texels[picture.first_texel + mirror] = texel;
    }
}
