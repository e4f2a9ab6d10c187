#version 330
// One stored mip level, flat.

#include "viewer/display.glsl"

uniform float level;
in vec2 uv;
out vec4 colour;

void main() { colour = vec4(display(textureLod(levels, uv, level)), 1.0); }
