"""The shaders against numpy, and what surrounds a dispatch."""

import itertools
import random

import build
import moderngl
import numpy as np
import pytest
from support import assert_matches_numpy, random_textures

import gpudec
from gpudec._gpu import plan
from gpudec._gpu.buffers import Limits
from gpudec._model.texture import ALPHA_MODES


@pytest.fixture
def kernel(gpu, monkeypatch):
    """The GPU backend itself, with a list of the batches that it runs."""
    kernel = gpu._backend.gpu
    run = kernel.run
    monkeypatch.setattr(kernel, "batches", [], raising=False)
    monkeypatch.setattr(kernel, "run", lambda batch: (kernel.batches.append(batch), run(batch)))
    return kernel


@pytest.mark.parametrize("seed", range(8))
def test_random_textures_and_batch_splits(gpu, kernel, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(kernel, "budget", rng.choice((1, 50_000, 1 << 20, 1 << 30)))
    monkeypatch.setattr(kernel, "limits", Limits(1 << 20, rng.choice((50, 65535))))
    textures, alpha = random_textures(seed, 120), ALPHA_MODES[seed % 4]
    results = list(gpu.decode_many(textures, alpha=alpha))  # all held, so no batch may overwrite another
    assert [decoded.texture for decoded in results] == textures
    for decoded in results:
        assert_matches_numpy(decoded, alpha)
    for batch in kernel.batches:
        assert batch.output_size <= kernel.limits.storage_bytes and batch.tiles <= kernel.limits.work_groups


@pytest.mark.parametrize("alpha", ALPHA_MODES)
def test_every_8_and_16_bit_value(gpu, alpha):
    values = {1: bytes(range(256)) * 256, 2: np.arange(1 << 16, dtype="<u2").tobytes()}
    files = [
        build.glide(name, 256, body=build.noise(build.GLIDE_TABLE_BYTES.get(name, 0)) + values[size])
        for name, size in build.GLIDE_BYTES.items()
        if size < 4
    ]
    files.append(build.svr(0x60, 8, 256, 256, body=values[2]))
    files.append(build.svr(0x60, 9, 256, 1, body=np.arange(256, dtype="u1").repeat(4).tobytes()))
    for pixel_format, data_format in itertools.product((8, 9), (0x66, 0x6A)):
        files.append(build.svr(data_format, pixel_format, 256, 256, body=build.noise(1024) + values[1]))
    for decoded in gpu.decode_many(map(gpudec.load, files), alpha=alpha):
        assert_matches_numpy(decoded, alpha)


def test_thousands_of_mixed_textures_take_one_dispatch(gpu, kernel):
    files = [build.svr(0x6D, 9, 16, 16, 3), build.glide("yiq", 8, 1), build.svr(0x60, 8, 5, 3)]
    results = list(gpu.decode_many([gpudec.load(data) for data in files] * 1500))
    assert len(kernel.batches) == 1
    for decoded in results[::97]:
        assert_matches_numpy(decoded)


@pytest.mark.parametrize(
    "data",
    [
        build.svr(0x69, 9, 256, 512, 3),
        build.svr(0x6D, 8, 256, 384),
        build.svr(0x62, 8, 101, 999),
        build.glide("ap88", 256, 1),
    ],
    ids=["psmt4", "psmt8", "odd", "ap88"],
)
def test_a_texture_past_the_storage_limit_goes_in_strips(gpu, kernel, monkeypatch, data):
    monkeypatch.setattr(kernel, "limits", Limits(256 * 128 * 4))
    texture = gpudec.load(data)._or_grey()
    decoded = gpu.decode(texture)
    assert_matches_numpy(decoded)
    uploaded = gpu.upload(texture)
    assert [uploaded.read(level=n) for n in range(texture.level_count)] == [level.tobytes() for level in decoded.levels]
    uploaded.release()
    assert len(kernel.batches) > 2 and max(batch.output_size for batch in kernel.batches) <= 256 * 128 * 4


def test_jobs_stay_inside_their_buffers():
    batch = plan.Batch(Limits(1 << 30), 1 << 30)
    for texture in random_textures(99, 400):
        assert batch.add(plan.request(texture, "scaled", texture.level_count))
    stored = len(b"".join(batch.stored()))
    jobs, job_of_tile = batch.tables()
    bits, count = jobs["texel_format"].astype(int) & 63, jobs["texel_count"].astype(int)
    assert stored % 4 == 0
    assert ((jobs["source"] + (count * bits + 7) // 8) <= stored).all()
    assert (jobs["source"] % np.where(bits == 24, 1, np.maximum(bits // 8, 1)) == 0).all()
    table_size = np.where(jobs["flags"] & 3 == 3, 80, jobs["entry_count"] * (jobs["entry_format"] & 63) // 8)
    assert (jobs["table"] % 4 == 0).all() and (jobs["table"] + table_size <= stored).all()
    ends = jobs["target"] + (count + 3) // 4
    assert (ends[:-1] == jobs["target"][1:]).all() and ends[-1] * 16 == batch.output_size
    assert ((np.arange(batch.tiles) - jobs["first_tile"][job_of_tile]) * plan.TILE_TEXELS < count[job_of_tile]).all()


def test_the_kernel_writes_nothing_past_its_output(gpu, kernel):
    for texture in random_textures(5, 40):
        gpu.decode(texture)
        batch, output = kernel.batches[-1], kernel._rgba
        with kernel.device.current():
            # Bound with room to spare, so that the driver does not hide a stray write.
            output.fill(b"\xa5" * (batch.output_size + 65536))
            kernel.dispatch(batch)
            assert output.buffer.read(65536, offset=batch.output_size) == b"\xa5" * 65536


def test_two_contexts_do_not_mix(gpu, needs_gl):
    first, second = random_textures(3, 2)
    with gpudec.Decoder("gpu") as other:
        for ours, theirs in zip(gpu.decode_many([first] * 3), other.decode_many([second] * 3), strict=True):
            assert_matches_numpy(ours)
            assert_matches_numpy(theirs)


@pytest.fixture
def callers_context(needs_gl):
    context = moderngl.create_context(430, standalone=True, backend="egl")
    yield context
    context.__exit__(None, None, None)
    context.release()


@pytest.mark.parametrize("shared", [True, False])
def test_the_callers_context_stays_current(callers_context, shared):
    buffer = callers_context.buffer(b"mine")
    with gpudec.Decoder("gpu", context=callers_context if shared else None) as decoder:
        assert_matches_numpy(decoder.decode(random_textures(1, 1)[0]))
        assert buffer.read() == b"mine"
    assert buffer.read() == b"mine"
    assert moderngl.get_context() is callers_context
