#version 430
// Shifts each band's bits to their place in its picture's stream, a work group to each band.
// A band writes the words that start in it. Every band but a picture's last has at least 32 bits, and so has that
// one with the stream's end, so a word takes its bits from two bands at most.

layout(local_size_x = GROUP_SIZE) in;

#include "png/records.glsl"

layout(std430, binding = 7) restrict writeonly buffer Output { uint words[]; };

void main() {
    uint number = gl_WorkGroupID.x;
    Band band = bands[number];
    Picture picture = pictures[band.picture];
    uint source = band_scratch(picture, number);
    uint target = picture.target + (band.first_bit + 31u) / 32u;
    uint skipped = (0u - band.first_bit) % 32u;  // the band before has written these
    uint own_bits = band.bit_count - skipped;
    bool is_last = band.first_bit + band.bit_count == picture.size * 8u;
    uint following = is_last ? 0u : scratch[source + picture.band_words];

    for (uint word = gl_LocalInvocationIndex; word * 32u < own_bits; word += gl_WorkGroupSize.x) {
        uint bits = scratch[source + word] >> skipped | scratch[source + word + 1u] << 1 << (31u - skipped);
        uint count = own_bits - word * 32u;
        words[target + word] = count >= 32u ? bits : bits & (1u << count) - 1u | following << count;
    }
}
