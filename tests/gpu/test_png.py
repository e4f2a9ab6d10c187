"""zlib streams from the shaders, inflated by zlib and compared with numpy's arrays."""

import zlib

import numpy as np
import pytest
from builders import build, consoles
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXAMPLES, or_grey, random_textures

import gpudec
from gpudec._consoles.registry import applied_alpha
from gpudec._core.alpha import ALPHA_MODES
from gpudec._gpu.buffers import Limits
from gpudec._gpu.png import codes, passes
from gpudec._gpu.png.streams import Request, deflate
from gpudec._pictures import png


@pytest.fixture(scope="module")
def device(gpu):
    return gpu._backend.gpu.decoder


def deflated(device, textures, alpha="scaled", indexed=False, flip=False):
    """Every level's stream, once it is seen to hold that level."""
    requests = []
    for texture in textures:
        record = texture._record
        as_indices = indexed and record.layout.format.is_only_an_index
        requests.append(Request(record, applied_alpha(record, alpha), True, as_indices, flip))
    results = list(deflate(requests, device))
    for texture, request, streams in zip(textures, requests, results, strict=True):
        assert len(streams) == texture.level_count
        for level, stream in enumerate(streams):
            array = texture.indices(level) if request.as_indices else gpudec.decode(texture, level=level, alpha=alpha)
            array = array[::-1] if flip else array
            inflater = zlib.decompressobj()
            rows = np.frombuffer(inflater.decompress(stream), np.uint8).reshape(len(array), -1)
            assert inflater.eof and not inflater.unused_data
            assert not rows[:, 0].any() and np.array_equal(rows[:, 1:].reshape(array.shape), array), (texture, level)
    return [bytes(stream) for streams in results for stream in streams]


def of_indices(indices, colours=None):
    """The same picture with a palette, and without one."""
    height, width = indices.shape
    colours = np.frombuffer(build.noise(1024), np.uint8).reshape(256, 4) if colours is None else colours
    palette = gpudec.Palette.from_colors(colours)
    with_palette = gpudec.Texture.from_raw(indices.tobytes(), width, height, "psmt8", palette=palette)
    return [with_palette, gpudec.Texture.from_raw(colours[indices].tobytes(), width, height, "psmct32")]


@pytest.mark.parametrize("seed", range(8))
def test_every_format_and_order(device, seed):
    deflated(device, random_textures(seed, 120), ALPHA_MODES[seed % 4], indexed=seed >= 4)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    width=st.integers(1, 70) | st.sampled_from([255, 259, 1025, 2048, 2049, 4097, 8192]),
    texels=st.integers(1, 20_000),
    colour_count=st.sampled_from([1, 2, 5, 256]),
    run=st.sampled_from([1, 3, 64, 65, 258, 259, 1000]),
    period=st.integers(1, 5000),
    indexed=st.booleans(),
)
def test_any_size_and_pattern(device, width, texels, colour_count, run, period, indexed):
    height = min(texels // width + 1, 8192)
    pattern = np.random.default_rng(period).integers(colour_count, size=period, dtype=np.uint8).repeat(run)
    deflated(device, of_indices(np.resize(pattern, (height, width))), "raw", indexed)


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("size", [(1, 1), (1, 8192), (8192, 1), (8192, 3), (64, 64), (64, 65), (300, 300)], ids=str)
def test_noise_and_flat_colour(device, size, indexed):
    width, height = size
    noise = np.frombuffer(build.noise(width * height * 4), np.uint8)
    textures = of_indices(noise[: width * height].reshape(height, width))
    textures.append(gpudec.Texture.from_raw(noise.tobytes(), width, height, "psmct32"))
    for byte in (0, 255):  # the second gives the largest sums
        textures += of_indices(np.full((height, width), byte, np.uint8), np.full((256, 4), byte, np.uint8))
    deflated(device, textures, "raw", indexed)


def test_the_costliest_bytes_fit_their_room(device):
    texels = np.frombuffer(build.noise(2 * 256 * 256), "<u2")
    deflated(device, [gpudec.Texture.from_raw(texels.tobytes(), 256, 256, name) for name in ("gx_rgb5a3", "rgb565")])
    for code in np.frombuffer(b"".join(map(codes.code_record, range(len(codes.MODELS)))), codes.CODE):
        assert max(code["literals"] >> 24) <= codes.LONGEST_LITERAL
        extra_bits = np.maximum(np.arange(30) // 2 - 1, 0)
        assert max(code["lengths"] >> 24) + max(((code["distances"] >> 24) + extra_bits)[:28]) <= 32


def test_a_stream_does_not_depend_on_its_batch(device, monkeypatch):
    textures = random_textures(11, 80)
    together = deflated(device, textures)
    assert [stream for texture in textures for stream in deflated(device, [texture])] == together
    monkeypatch.setattr(passes, "_BANDS_AT_ONCE", 5)
    monkeypatch.setattr(device, "limits", Limits(1 << 21, 200, 3, device.limits.band_texels))
    assert deflated(device, textures) == together


@pytest.mark.parametrize(("indexed", "flip"), [(False, False), (True, False), (False, True)])
def test_a_large_texture_goes_in_strips_that_are_joined(device, monkeypatch, indexed, flip):
    sizes = []

    def deflate_batch(plan, parts, original=device.deflate_batch):
        sizes.append(max(plan.scratch_size, plan.decoding.output_size))
        return original(plan, parts)

    monkeypatch.setattr(device, "limits", Limits(300_000))
    monkeypatch.setattr(device, "deflate_batch", deflate_batch)
    files = [build.svr(), build.svr(0x69, 9, 256, 512, 3), build.svr(0x62, 8, 101, 999), build.glide("ap88", 256, 1)]
    deflated(device, [or_grey(gpudec.load(data)) for data in files], indexed=indexed, flip=flip)
    assert len(sizes) > 4 and max(sizes) <= 300_000
    with pytest.raises(gpudec.BackendError, match="past the device's limit"):
        deflated(device, [gpudec.load(consoles.pvrt(1, 1, 256, 256))])


def test_a_large_picture_has_as_many_bands_as_many_small_ones(device, monkeypatch):
    band_counts = []

    def deflate_batch(plan, parts, original=device.deflate_batch):
        band_counts.append(sum(plan.band_counts))
        return original(plan, parts)

    monkeypatch.setattr(device, "deflate_batch", deflate_batch)
    deflated(device, [gpudec.load(build.svr(0x6C, 9, 1024, 1024))])
    deflated(device, [gpudec.load(build.svr(0x6C, 9, 128, 128))] * 64)
    assert band_counts == [1024 * 1024 // device.limits.band_texels] * 2


def test_the_streams_are_about_as_small_as_the_hosts(device):
    textures = list(gpudec.scan(EXAMPLES))
    levels = [gpudec.decode(texture, level=level) for texture in textures for level in range(texture.level_count)]
    assert sum(map(len, deflated(device, textures))) < sum(len(png.encode_rgba(level)) for level in levels)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("15u * (b >> 16)", "14u * (b >> 16)"),
        ("shares.y << 18", "shares.y << 17"),
        ("gap * TEXEL_SIZE + rows_back", "gap * TEXEL_SIZE"),
        ("following << count", "0u"),
        ("bit_count / 8u", "bit_count * 8u"),
    ],
)
def test_a_driver_that_gets_a_pass_wrong_is_caught(miscompile, right, wrong):
    miscompile(right, wrong)
    request = Request(gpudec.load(build.svr(0x6C, 9, 1, 1))._record, "scaled")
    with gpudec.Decoder("gpu") as decoder:
        for _ in range(2):
            with pytest.raises(gpudec.BackendError, match="gets PNG streams wrong"):
                next(deflate([request], decoder._backend.gpu.decoder))
