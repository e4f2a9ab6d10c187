// What one work group does: a tile of a level, or a CLUT. The host reads this record's layout from here.
struct DecodeJob {
    uint source;       // byte offset of the level or CLUT in `stored`
    uint target;       // index of the level's first quad of texels in the output
    uint clut;         // which of the batch's CLUTs
    uint width;        // of the level; of a CLUT, its count of entries
    uint height;
    uint stored_width; // more than `width` where the level is just the top left of what is stored
    uint corner;       // of the tile: y << 16 | x, or in a level of rows, the number of its first texel
    uint alpha_scale;  // in 128ths
    uint forced_bits;  // set in every colour: for the `opaque` mode, alpha
    uint codebook_distance;  // in bytes, back from `source`
    uint codebook_count;
};

layout(std430, binding = 1) restrict readonly buffer Jobs { DecodeJob jobs[]; };

uniform uint first_job;

DecodeJob this_job() { return jobs[first_job + gl_WorkGroupID.x]; }

uvec2 tile_corner(DecodeJob job) { return uvec2(job.corner & 0xFFFFu, job.corner >> 16); }
