#version 330
// A large texture, made into a thumbnail.

uniform sampler2D levels;
in vec2 uv;
out vec4 colour;

void main() { colour = texture(levels, uv); }
