// From a stored value to an RGBA word, red in the low byte. The host defines a shift and a count of bits for
// each channel, as RED_SHIFT, RED_BITS and so on, and SCALES_ALPHA where 0x80 may be opaque.

const uint OPAQUE = 0xFF000000u;

// Repeats a field's bits to fill a byte. The multiplier is a constant by the time that this runs.
uint widen(uint field, uint bits) { return field * (0xFFFFFFu / max((1u << bits) - 1u, 1u)) >> 16; }

uint channel(uint value, uint shift, uint bits) { return widen(value >> shift & (1u << bits) - 1u, bits); }

uint pack_rgba(uvec4 channels) { return channels.r | channels.g << 8 | channels.b << 16 | channels.a << 24; }

uint alpha_of(DecodeJob job, uint value) {
#if ALPHA_BITS == 0
    return 255u;
#elif SCALES_ALPHA
    return min(channel(value, ALPHA_SHIFT, ALPHA_BITS) * job.alpha_scale >> 7, 255u);
#else
    return channel(value, ALPHA_SHIFT, ALPHA_BITS);
#endif
}

uint field_colour(DecodeJob job, uint value) {
    return pack_rgba(uvec4(channel(value, RED_SHIFT, RED_BITS), channel(value, GREEN_SHIFT, GREEN_BITS),
                           channel(value, BLUE_SHIFT, BLUE_BITS), alpha_of(job, value)));
}

// Of a value that is no index. See defaults.glsl.
uint direct_colour(DecodeJob job, uint value);

uvec3 rgb565(uint value) { return uvec3(channel(value, 11u, 5u), channel(value, 5u, 6u), channel(value, 0u, 5u)); }
