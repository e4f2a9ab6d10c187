#version 330
// The texture tiled on a receding plane. The hardware chooses and blends the file's own levels.

#include "viewer/display.glsl"

uniform vec2 repeats;  // for each unit of the plane
uniform vec2 travel;   // in repeats
uniform float last_level;
uniform vec3 tints[8];
uniform float tint_strength;
in vec2 uv;  // x from the middle, y down from the horizon, in heights of the view
out vec4 colour;

vec3 tint(float level) { return tints[int(level) % 8]; }

void main() {
    vec2 ground = vec2(uv.x, -1.0) / uv.y * repeats + travel;
    vec3 shown = display(texture(levels, ground));

    // textureQueryLod needs GL 4.0; this is the specification's formula.
    vec2 texels = ground * vec2(textureSize(levels, 0));
    float lod = clamp(log2(max(length(dFdx(texels)), length(dFdy(texels)))), 0.0, last_level);
    colour = vec4(mix(shown, mix(tint(lod), tint(lod + 1.0), fract(lod)), tint_strength), 1.0);
}
