"""Draw a texture in a moderngl program of your own, sampling the file's mip levels. Writes floor.png."""

import sys
from pathlib import Path
from typing import Any

import moderngl
from PIL import Image

import gpudec

VERTEX = """#version 330
out vec2 screen;
void main() {
    screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(screen, 0.0, 1.0);
}"""
FRAGMENT = """#version 330
uniform sampler2D bricks;
in vec2 screen;
out vec4 colour;
void main() { colour = texture(bricks, vec2(screen.x, 1.0) * 3.0 / (screen.y + 1.1)); }"""

# In a program with a window, use the window's context.
headless: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
context = moderngl.create_context(standalone=True, **headless)

with gpudec.Decoder(context=context) as decoder:
    bricks = decoder.upload(gpudec.load(Path(__file__).parent / "textures/ps2/bricks.svr"))

target = context.simple_framebuffer((512, 256))
target.use()
bricks.use()
context.vertex_array(context.program(VERTEX, FRAGMENT), []).render(vertices=3)
Image.frombytes("RGB", target.size, target.read()).save("floor.png")
