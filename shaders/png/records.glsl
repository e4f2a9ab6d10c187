// What the passes that write zlib streams share. The host reads these records' layouts from here.

// A level, or a strip of one, that becomes one stream.
struct Picture {
    uint first_texel;
    uint width;
    uint height;
    uint clut;        // which of the batch's CLUTs, where its texels are keys
    uint code;        // which Huffman code
    uint texel_size;  // in the stream: 4 bytes, or 1 for an index
    uint first_band;
    uint band_rows;
    uint lead_rows;   // above a band, that its matches may refer to
    uint scratch;     // word offset of its first band's bits
    uint band_words;  // the room of each band there
    uint target;      // result: word offset of the stream in the output
    uint size;        // result: of the stream, in bytes
};

// Whole rows of a picture, which one invocation compresses.
struct Band {
    uint picture;
    uint bit_count;
    uint adler;      // the sums that its bytes would give if both started at 0: b << 16 | a
    uint first_bit;  // in its picture's stream
};

// A Huffman code, ready to write. An entry is a count of bits << 24 | those bits.
struct Code {
    uint literals[257];  // of at most 12 bits; the last ends the block
    uint lengths[259];   // by a match's length in bytes, with the extra bits
    uint distances[30];  // by symbol, without them
    uint header_size;    // in bits: zlib's header, and the block's
    uint header[48];
};

const uint ADLER_MODULUS = 65521u;

layout(std430, binding = 0) restrict buffer Pictures { Picture pictures[]; };
layout(std430, binding = 1) restrict buffer Bands { Band bands[]; };
layout(std430, binding = 4) restrict readonly buffer Codes { Code codes[]; };
layout(std430, binding = 5) restrict buffer Scratch { uint scratch[]; };

// The entry `second` after the entry `first`.
uint joined_entries(uint first, uint second) {
    return (first & 0xFF000000u) + (second & 0xFF000000u) | first & 0xFFFFFFu | second << (first >> 24) & 0xFFFFFFu;
}

// The four literals of a colour, as two entries.
uvec2 literal_bits(uint code, uint colour) {
    uvec4 bytes = uvec4(colour) >> uvec4(0u, 8u, 16u, 24u) & 0xFFu;
    return uvec2(joined_entries(codes[code].literals[bytes.r], codes[code].literals[bytes.g]),
                 joined_entries(codes[code].literals[bytes.b], codes[code].literals[bytes.a]));
}

// What a colour adds to Adler-32's a, and to its b besides four times the a before it.
uvec2 adler_shares(uint colour) {
    uvec4 bytes = uvec4(colour) >> uvec4(0u, 8u, 16u, 24u) & 0xFFu;
    return uvec2(bytes.r + bytes.g + bytes.b + bytes.a, 4u * bytes.r + 3u * bytes.g + 2u * bytes.b + bytes.a);
}

uint band_scratch(Picture picture, uint band) {
    return picture.scratch + (band - picture.first_band) * picture.band_words;
}

uint rows_in_band(Picture picture, uint band) {
    return min(picture.band_rows, picture.height - (band - picture.first_band) * picture.band_rows);
}
