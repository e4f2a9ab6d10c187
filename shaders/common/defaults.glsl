// What a console gets, unless it has written its own and says so with a macro.

#ifndef OWN_DIRECT_COLOUR
uint direct_colour(DecodeJob job, uint value) { return field_colour(job, value); }
#endif

#if defined(DECODE_TILE) && !defined(OWN_QUAD_COLOURS)
uvec4 quad_colours(DecodeJob job, uvec4 values) {
    return uvec4(texel_colour(job, values.x), texel_colour(job, values.y),
                 texel_colour(job, values.z), texel_colour(job, values.w));
}
#endif
