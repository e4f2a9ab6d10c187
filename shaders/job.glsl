// One level of one texture. The host reads its record layout and constants from this file.
struct Job {
    uint source;        // byte offset of the stored texels, aligned to one texel
    uint table;         // byte offset of the palette or YIQ table, aligned to 4
    uint target;        // index of the first output quad
    uint first_tile;    // how many tiles earlier jobs have
    uint width;
    uint texel_count;
    uint texel_format;  // see unpack.glsl
    uint texel_fields;  // see colour.glsl
    uint entry_format;
    uint entry_fields;
    uint entry_count;
    uint flags;
};

const uint LOOKUP_MASK = 3u;  // 0: the texel holds its colour itself
const uint LOOKUP_PLAIN = 1u;
const uint LOOKUP_CSM1 = 2u;
const uint LOOKUP_YIQ = 3u;
const uint SWIZZLED = 4u;
const uint SCALE_ALPHA = 8u;
const uint FORCE_OPAQUE = 16u;

// A work group decodes one tile: this many consecutive texels, in quads of four.
const uint TILE_TEXELS = 4096u;
