#version 330
// A rectangle, drawn as a strip of four vertices with no buffer.

uniform vec4 corners;  // left, top, right, bottom, in clip space
uniform vec4 uv_corners;
out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    uv = mix(uv_corners.xy, uv_corners.zw, corner);
    gl_Position = vec4(mix(corners.xy, corners.zw, corner), 0.0, 1.0);
}
