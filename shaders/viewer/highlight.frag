#version 330
// Lies over a level: it lights up the texels that have one index, and dims the others.

uniform usampler2D indices;
uniform uint lit;
in vec2 uv;
out vec4 colour;

void main() { colour = texture(indices, uv).r == lit ? vec4(1.0, 0.95, 0.3, 0.85) : vec4(0.0, 0.0, 0.0, 0.6); }
