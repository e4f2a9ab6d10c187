// From a stored value to an RGBA word, red in the low byte.

const uint OPAQUE = 0xFF000000u;

struct Fields {
    uvec4 shift;
    uvec4 mask;
    uvec4 repeat;  // a multiplier that repeats a field's bits down from bit 23
    uint fill;     // alpha, for a format that has none
};

// A byte each for R, G, B and A, from the lowest: shift * 9 + bits, with shifts of 0 to 24 and 0 to 8 bits.
Fields read_fields(uint description) {
    uvec4 bytes = uvec4(description) >> uvec4(0, 8, 16, 24) & 0xFFu;
    uvec4 mask = (uvec4(1) << bytes % 9u) - 1u;
    return Fields(bytes / 9u, mask, 0xFFFFFFu / max(mask, 1u), mask.a == 0u ? OPAQUE : 0u);
}

uint pack_rgba(uvec4 channels) { return channels.r | channels.g << 8 | channels.b << 16 | channels.a << 24; }

uint direct_colour(Fields fields, uint value, uint flags) {
    uvec4 channels = (uvec4(value) >> fields.shift & fields.mask) * fields.repeat >> 16;
    if ((flags & SCALE_ALPHA) != 0u) {
        channels.a = min(channels.a * 255u / 128u, 255u);  // to the GS, 0x80 is opaque
    }
    return pack_rgba(channels) | fields.fill;
}
