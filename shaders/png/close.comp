#version 430
// Closes each picture's stream, an invocation to each: places its bands one after another, adds up their checksums,
// writes the end, and takes room in the output.

layout(local_size_x = GROUP_SIZE) in;

#include "png/records.glsl"
#include "png/writer.glsl"

layout(std430, binding = 7) restrict buffer Output { uint words_taken; };

uniform uint picture_count;

// a and b after some more bytes, given the sums that those would give alone.
uvec2 combined_adler(uvec2 sums, uint alone, uint size) {
    return uvec2(sums.x + (alone & 0xFFFFu), sums.y + size * sums.x + (alone >> 16)) % ADLER_MODULUS;
}

// The empty stored block ends on a whole byte, so that the host can join the streams of a large picture's strips.
void put_end(inout Writer writer, uint code, uint first_bit, uvec2 sums) {
    put_entry(writer, codes[code].literals[256]);
    put(writer, 0u, 3u);
    put(writer, 0u, (0u - first_bit - writer.held_count) % 8u);
    put(writer, 0xFFFF0000u, 32u);
    put(writer, 0x0003u, 16u);  // the last block, which is empty too
    put(writer, sums.y >> 8 | (sums.y & 0xFFu) << 8 | sums.x >> 8 << 16 | sums.x << 24, 32u);
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= picture_count) {
        return;
    }
    Picture picture = pictures[number];
    uint last_band = picture.first_band + (picture.height - 1u) / picture.band_rows;
    uint bit_count = 0u;
    uvec2 sums = uvec2(1u, 0u);
    for (uint band = picture.first_band; band <= last_band; band++) {
        uint size = rows_in_band(picture, band) * (1u + picture.width * picture.texel_size);
        sums = combined_adler(sums, bands[band].adler, size);
        bands[band].first_bit = bit_count;
        if (band == last_band) {
            Writer writer = resume(band_scratch(picture, band), bands[band].bit_count);
            put_end(writer, picture.code, bit_count, sums);
            bands[band].bit_count = finish(writer, band_scratch(picture, band));
        }
        bit_count += bands[band].bit_count;
    }
    pictures[number].size = bit_count / 8u;
    pictures[number].target = atomicAdd(words_taken, (bit_count + 31u) / 32u);
}
