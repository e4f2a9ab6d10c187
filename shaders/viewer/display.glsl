// From a sampled texel to what the viewer shows.

uniform sampler2D levels;
uniform int channel;         // 1 to 4: R, G, B or A alone, as grey. 0: all, over the background.
uniform vec2 background;     // the greys of the checkerboard's two kinds of square
uniform float checker_size;  // in pixels

vec3 display(vec4 texel) {
    if (channel != 0) {
        return vec3(texel[channel - 1]);
    }
    ivec2 square = ivec2(gl_FragCoord.xy / checker_size);
    return mix(vec3(((square.x ^ square.y) & 1) == 0 ? background.x : background.y), texel.rgb, texel.a);
}
