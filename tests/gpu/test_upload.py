"""GL textures, read back the way a renderer samples them."""

import moderngl
import numpy as np
import pytest
from builders import build
from support import random_textures

import gpudec

VERTEX = """#version 330
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }"""
FRAGMENT = """#version 330
uniform sampler2D levels;
uniform float lod;
uniform vec2 size;
out vec4 colour;
void main() { colour = textureLod(levels, gl_FragCoord.xy / size, lod); }"""

# Every level is noise of its own, so none could come from scaling another down.
CHAINS = {
    "swizzled, then linear": build.svr(0x6D, 9, 256, 128, 5),
    "stops early": build.svr(0x67, 8, 128, 128, 2),
    "one level": build.svr(0x60, 8, 64, 64),
    "not a power of two": build.svr(0x61, 9, 20, 12, 3),
    "8:1": build.glide("ayiq8422", 64, 1, (8, 1)),
    "1:8": build.glide("argb4444", 32, 1, (1, 8)),
}


def sample(texture, lod, shape):
    context, size = texture.ctx, shape[1::-1]
    program = context.program(VERTEX, FRAGMENT)
    program["lod"], program["size"] = lod, size
    target = context.simple_framebuffer(size)
    target.use()
    texture.use()
    context.vertex_array(program, []).render(vertices=3)
    return np.frombuffer(target.read(components=4), np.uint8).reshape(shape)


@pytest.mark.parametrize("chain", CHAINS)
def test_texture_lod_finds_the_stored_levels(needs_gl, decoder, chain):
    texture = gpudec.load(CHAINS[chain])
    uploaded = decoder.upload(texture)
    assert uploaded.filter == (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR)
    uploaded.filter = moderngl.NEAREST_MIPMAP_NEAREST, moderngl.NEAREST
    for lod in range(texture.level_count + 1):  # past the chain's end, its last level stands in
        level = gpudec.decode(texture, level=min(lod, texture.level_count - 1))
        assert np.array_equal(sample(uploaded, lod, level.shape), level)
    uploaded.release()


def test_upload_many_keeps_order_and_levels_across_batches(needs_gl, decoder, monkeypatch):
    if decoder.backend == "gpu":
        monkeypatch.setattr(decoder._backend.gpu.decoder, "budget", 300_000)
    textures = random_textures(8, 100)
    for texture, uploaded in zip(textures, decoder.upload_many(iter(textures), alpha="raw"), strict=True):
        for level in range(texture.level_count):
            assert uploaded.read(level=level) == gpudec.decode(texture, level=level, alpha="raw").tobytes()
        uploaded.release()
    assert decoder.upload_many([]) == []
    with pytest.raises(gpudec.PaletteError):
        decoder.upload_many([textures[0], gpudec.load(build.svr(0x64))])


def test_upload_reads_nothing_back(gpu, monkeypatch):
    texture = gpudec.load(CHAINS["stops early"])
    gpu.upload(texture)  # a kernel is checked against numpy at its first use
    for method in ("read", "read_into"):
        monkeypatch.delattr(moderngl.Buffer, method)
    monkeypatch.delattr("gpudec._consoles.codec.Codec.decode_level")
    assert gpu.upload(texture).read() == gpu.upload(texture).read() != bytes(128 * 128 * 4)
