#version 430
// Deflates unfiltered PNG rows, an invocation to each band. Every texel takes the same steps, so neighbours stay
// together. The host defines one of these:
//   FROM_COLOURS  the texels are RGBA, and so are the rows
//   FROM_KEYS     the texels are keys (see keys.comp), and the rows RGBA
//   TO_INDICES    the texels are keys, and the rows indices
//
// A match starts where the next few texels were last seen, or else, in RGBA, where this one was. It lies within a row.

layout(local_size_x = GROUP_SIZE) in;

#include "png/records.glsl"
#include "png/writer.glsl"

layout(std430, binding = 2) restrict readonly buffer Texels { uint texels[]; };
layout(std430, binding = 6) restrict readonly buffer Literals { uvec2 literals[]; };

uniform uint first_band;
uniform uint band_count;

#ifdef TO_INDICES
const uint TEXEL_SIZE = 1u;
const uint SHORTEST = 3u;
#else
const uint TEXEL_SIZE = 4u;
const uint SHORTEST = 1u;
#endif
const uint LONGEST = 258u / TEXEL_SIZE;  // in texels, as is the shortest
const uint FARTHEST = 16384u;            // in bytes; with this, a whole match fits 32 bits

// Two hash tables remember places: the first by the next few texels, and the second by one. An entry is
//   16 more bits of the hash, IS_SEEN, and the row and the column in 15 bits.
const uint IS_SEEN = 0x8000u;
const uint RUN_SLOTS = 1u << RUN_SLOT_BITS;
const uint SLOTS = RUN_SLOTS + TEXEL_SLOTS;

#if PRIVATE_TABLES
uint tables[SLOTS];
#define TABLE(slot) tables[slot]
#else
layout(std430, binding = 7) restrict buffer Tables { uint tables[]; };
#define TABLE(slot) tables[(gl_WorkGroupID.x * SLOTS + (slot)) * gl_WorkGroupSize.x + gl_LocalInvocationIndex]
#endif

// Puts a place into a slot. Returns the one that was there if its hash was the same, and otherwise 0.
uint exchange(uint slot, uint hash, uint place) {
    uint tag = hash >> 8 << 16;
    uint entry = TABLE(slot);
    TABLE(slot) = tag | place;
    return (entry ^ tag) <= 0xFFFFu ? entry ^ tag : 0u;
}

// Up to three indices get 24 bits of their own, so for them an equal hash is a certain match.
uint hash_of_run(uvec3 run) {
#if defined(FROM_COLOURS)
    return (run.x * 0x85EBCA6Bu ^ run.y) * 0x9E3779B1u + run.x * 0x27D4EB2Fu;
#elif defined(FROM_KEYS)
    return (run.x & 0xFFu | (run.y & 0xFFu) << 8) * 0x9E377900u;
#else
    return (run.x & 0xFFu | (run.y & 0xFFu) << 8 | (run.z & 0xFFu) << 16) * 0x9E377900u;
#endif
}

// Notes that the run is at this place. Returns the best earlier place to match it with, or 0.
uint note(uvec3 run, uint place, bool ends_row) {
    uint hash = hash_of_run(run);
    uint run_seen = exchange(hash >> (32 - RUN_SLOT_BITS), hash, place);
#if defined(FROM_COLOURS)
    hash = run.x * 0x9E3779B1u;
    uint texel_seen = exchange(RUN_SLOTS + hash / (0xFFFFFFFFu / TEXEL_SLOTS + 1u), hash, place);
#elif defined(FROM_KEYS)
    uint texel_seen = exchange(RUN_SLOTS + (run.x & 0xFFu), 0u, place);
#else
    uint texel_seen = 0u;
#endif
    return run_seen != 0u && !ends_row ? run_seen : texel_seen;
}

// Its bits, and how many.
uvec2 match_bits(uint code, uint length, uint distance) {
    uint extra_count = uint(max(findMSB(distance - 1u), 1) - 1);
    uint symbol = 2u * extra_count + ((distance - 1u) >> extra_count);
    uint extra = (distance - 1u) & (1u << extra_count) - 1u;
    uint first = codes[code].lengths[length];
    uint second = codes[code].distances[symbol];
    uint distance_bits = second & 0xFFFFFFu | extra << (second >> 24);
    return uvec2(first & 0xFFFFFFu | distance_bits << (first >> 24), (first >> 24) + (second >> 24) + extra_count);
}

// Writes the first half of a colour, and returns the rest as an entry.
uint start_literal(inout Writer writer, Picture picture, uint texel) {
#if defined(TO_INDICES)
    return codes[picture.code].literals[texel & 0xFFu];
#else
#if defined(FROM_KEYS)
    uvec2 halves = literals[picture.clut * 256u + (texel & 0xFFu)];
#else
    uvec2 halves = literal_bits(picture.code, texel);
#endif
    put_entry(writer, halves.x);
    return halves.y;
#endif
}

// A band's bytes cannot overflow a. 65536 is 15 more than the modulus, which keeps b small without dividing.
uvec2 add_to_adler(uvec2 sums, uint texel) {
#if defined(FROM_COLOURS)
    uvec2 shares = adler_shares(texel);
#elif defined(FROM_KEYS)
    uvec2 shares = uvec2(texel >> 8 & 0x3FFu, texel >> 18);
#else
    uvec2 shares = uvec2(texel & 0xFFu);
#endif
    uint b = sums.y + TEXEL_SIZE * sums.x + shares.y;
    return uvec2(sums.x + shares.x, (b & 0xFFFFu) + 15u * (b >> 16));
}

void put_header(inout Writer writer, uint code) {
    uint size = codes[code].header_size;
    for (uint done = 0u; done < size; done += 32u) {
        put(writer, codes[code].header[done / 32u], min(size - done, 32u));
    }
}

void main() {
    if (gl_GlobalInvocationID.x >= band_count) {
        return;
    }
    uint band = first_band + gl_GlobalInvocationID.x;
    Picture picture = pictures[bands[band].picture];
    uint width = picture.width;
    uint column_bits = uint(findMSB(2u * width - 1u));
    uint top = (band - picture.first_band) * picture.band_rows;
    uint lead_rows = min(picture.lead_rows, top);
    uint end_row = lead_rows + rows_in_band(picture, band);  // rows count from the first of the lead

    for (uint slot = 0u; slot < SLOTS; slot++) {
        TABLE(slot) = 0u;
    }
    uint number = picture.first_texel + (top - lead_rows) * width;
    // The texels from number `number` on. The buffer has spare ones at its end.
    uvec3 run = uvec3(texels[number], texels[number + 1u], texels[number + 2u]);
    for (uint y = 0u; y < lead_rows; y++) {
        for (uint x = 0u; x < width; x++) {
            note(run, IS_SEEN | y << column_bits | x, false);
            run = uvec3(run.yz, texels[number + 3u]);
            number++;
        }
    }

    Writer writer = Writer(band_scratch(picture, band), 0u, 0u);
    if (top == 0u) {
        put_header(writer, picture.code);
    }
    uvec2 sums = uvec2(0u);
    for (uint y = lead_rows; y < end_row; y++) {
        put_entry(writer, codes[picture.code].literals[0]);  // no filter
        sums.y += sums.x;

        // The token under way: its texels so far and at most, and how far back its source is in texels and in bytes.
        uint length = 0u, longest = 0u, gap = 0u, distance = 0u;
        for (uint x = 0u; x < width; x++) {
            uint ahead = texels[number + 3u];  // asked for early, so that nothing waits for it
            uint seen = note(run, IS_SEEN | y << column_bits | x, x == width - 1u);
            uint seen_x = seen & (1u << column_bits) - 1u;
            uint rows_back = y - ((seen & ~IS_SEEN) >> column_bits);
            bool starts = length == 0u;
            longest = starts ? min(width - max(x, seen_x), LONGEST) : longest;
            gap = starts ? rows_back * width + x - seen_x : gap;
            distance = starts ? gap * TEXEL_SIZE + rows_back : distance;
            bool is_literal = starts && (seen == 0u || longest < SHORTEST || distance > FARTHEST);
#ifdef FROM_COLOURS
            is_literal = is_literal || texels[number - gap] != run.x;
#endif
            length++;
            bool ends = is_literal || length == longest || texels[number + 1u - gap] != run.y;

            uvec2 bits = match_bits(picture.code, length * TEXEL_SIZE, clamp(distance, 1u, FARTHEST));
            if (is_literal) {
                uint entry = start_literal(writer, picture, run.x);
                bits = uvec2(entry & 0xFFFFFFu, entry >> 24);
            }
            bits = ends ? bits : uvec2(0u);
            put(writer, bits.x, bits.y);
            length = ends ? 0u : length;
            sums = add_to_adler(sums, run.x);
            run = uvec3(run.yz, ahead);
            number++;
        }
    }
    bands[band].bit_count = finish(writer, band_scratch(picture, band));
    bands[band].adler = sums.y % ADLER_MODULUS << 16 | sums.x % ADLER_MODULUS;
}
