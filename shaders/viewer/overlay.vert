#version 330
// Text and panels, from Dear ImGui's vertices.

uniform vec2 screen_size;
in vec2 position;
in vec2 glyph_uv;
in vec4 ink;
out vec2 uv;
out vec4 tint;

void main() {
    uv = glyph_uv;
    tint = ink;
    gl_Position = vec4((position / screen_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
