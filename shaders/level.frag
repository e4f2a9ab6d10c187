#version 330
#extension GL_GOOGLE_include_directive : require
// One stored mip level, flat.

#include "display.glsl"

uniform float level;
in vec2 uv;
out vec4 colour;

void main() { colour = vec4(display(textureLod(levels, uv, level)), 1.0); }
