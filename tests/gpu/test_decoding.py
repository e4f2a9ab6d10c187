"""The shaders against numpy, and what surrounds a dispatch."""

import itertools
import random

import moderngl
import numpy as np
import pytest
from builders import build, consoles
from support import WINDOWS, assert_matches_numpy, or_grey, random_textures

import gpudec
from gpudec._core.alpha import ALPHA_MODES
from gpudec._gpu import plan
from gpudec._gpu.buffers import Limits, StorageBuffer
from gpudec._gpu.kernels import ClutKernel


@pytest.fixture
def kernel(gpu, monkeypatch):
    """The GPU backend itself, with a list of the plans that it dispatches."""
    kernel = gpu._backend.gpu.decoder
    dispatch = kernel.dispatch
    monkeypatch.setattr(kernel, "plans", [], raising=False)
    monkeypatch.setattr(kernel, "dispatch", lambda plan: (kernel.plans.append(plan), dispatch(plan)))
    return kernel


@pytest.mark.parametrize("seed", range(8))
def test_random_textures_and_batch_splits(gpu, kernel, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(kernel, "budget", rng.choice((1, 50_000, 1 << 20, 1 << 30)))
    monkeypatch.setattr(kernel, "limits", Limits(1 << 20, rng.choice((50, 65535)), rng.choice((3, 512))))
    textures, alpha = random_textures(seed, 120), ALPHA_MODES[seed % 4]
    results = list(gpu.decode_many(textures, alpha=alpha))  # all held, so no batch may overwrite another
    assert [decoded.texture for decoded in results] == textures
    for decoded in results:
        assert_matches_numpy(decoded, alpha)
    for each in kernel.plans:
        assert max(each.output_size, each.stored_size) <= kernel.limits.storage_bytes
        assert len(each.jobs) <= kernel.limits.work_groups and each.clut_count <= kernel.limits.cluts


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


def test_a_batch_makes_one_dispatch_for_each_kind_that_it_holds(gpu, kernel):
    files = [build.svr(0x6D, 9, 16, 16, 3), build.glide("yiq", 8, 1), build.svr(0x60, 8, 5, 3)]
    list(gpu.decode_many([gpudec.load(data) for data in files] * 250))
    (only,) = kernel.plans
    assert sorted((each.kernel.format.name, each.job_count) for each in only.dispatches) == [
        ("psmct16", 250), ("psmct32", 250), ("psmt8", 750), ("xrgb8888", 250), ("yiq", 1000),
    ]  # fmt: skip


def test_more_palettes_than_a_batch_can_hold(gpu):
    for decoded in gpu.decode_many(gpudec.load(build.svr(0x68, 9, 4, 4, seed=seed)) for seed in range(1100)):
        assert_matches_numpy(decoded)


def test_streams_of_one_decoder_may_be_interleaved_or_dropped(gpu, kernel, monkeypatch):
    monkeypatch.setattr(kernel, "budget", 100_000)
    first, second = random_textures(1, 60), random_textures(2, 60)
    next(gpu.decode_many(second))
    for pair in zip(gpu.decode_many(first), gpu.decode_many(second), strict=True):
        for decoded in pair:
            assert_matches_numpy(decoded)


def test_the_next_batch_starts_before_the_last_is_read_back(gpu, kernel, monkeypatch):
    monkeypatch.setattr(kernel, "budget", 1)
    next(gpu.decode_many(random_textures(1, 9)))
    assert len(kernel.plans) == 2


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
    texture = or_grey(gpudec.load(data))
    decoded = gpu.decode(texture)
    assert_matches_numpy(decoded)
    uploaded = gpu.upload(texture)
    assert [uploaded.read(level=n) for n in range(texture.level_count)] == [level.tobytes() for level in decoded.levels]
    uploaded.release()
    assert len(kernel.plans) > 2 and max(each.output_size for each in kernel.plans) <= 256 * 128 * 4


def test_every_order_goes_in_strips_or_says_that_it_cannot(gpu, kernel, monkeypatch):
    monkeypatch.setattr(kernel, "limits", Limits(48 * 128 * 4 + 4096))
    tall = consoles.tim2(consoles.tim2_picture(4, 32, 400, 2))
    textures = [gpudec.load(tall).with_swizzle(name) for name in ("ct16", "psp")]
    textures += [gpudec.load(consoles.gvrt(data_format, 37, 301, 9)) for data_format in consoles.GX_TILES]
    for texture in textures:
        assert_matches_numpy(gpu.decode(texture))
    with pytest.raises(gpudec.BackendError, match="past the device's limit"):
        gpu.decode(gpudec.load(consoles.pvrt(1, 1, 256, 256)))


def batch_of(textures):
    batch = plan.Batch(Limits(1 << 30), 1 << 30)
    for texture in textures:
        assert batch.add(texture._record, "scaled", plan.template_for(texture._record, "scaled", True))
    return batch


def test_jobs_stay_inside_their_buffers():
    batch = batch_of(random_textures(99, 400))
    planned, end = batch.plan(), 0
    for data, offset in batch.stored_parts():
        assert end <= offset
        end = offset + len(data)
    assert end + plan.READ_AHEAD <= planned.stored_size and planned.stored_size % 4 == 0
    for kernel, first, count in planned.dispatches:
        for job in planned.jobs[first : first + count]:
            width, height = int(job["width"]), int(job["height"])
            if isinstance(kernel, ClutKernel):
                assert job["clut"] < planned.clut_count and job["source"] < end
            else:
                assert job["source"] + kernel.format.size_of(width, height) <= end
                assert job["target"] * 16 + width * height * 4 <= planned.output_size
                assert kernel.order.name != "swizzled" or job["source"] % 4 == 0


def test_the_kernels_write_nothing_past_their_output(kernel):
    with kernel.device.current():
        output = StorageBuffer(kernel.device.context, 2)
        for texture in random_textures(5, 150):
            planned = kernel.load_batch(batch_of([texture]))
            # Bound with room to spare, so that the driver does not hide a stray write.
            output.fill(b"\xa5" * (planned.output_size + 65536))
            kernel.dispatch(planned)
            expected = gpudec.decode(texture, alpha="scaled").tobytes()
            assert output.buffer.read(len(expected)) == expected
            assert output.buffer.read(65536, offset=planned.output_size) == b"\xa5" * 65536
        output.release()


def test_two_contexts_do_not_mix(gpu, needs_gl):
    first, second = random_textures(3, 2)
    with gpudec.Decoder("gpu") as other:
        for ours, theirs in zip(gpu.decode_many([first] * 3), other.decode_many([second] * 3), strict=True):
            assert_matches_numpy(ours)
            assert_matches_numpy(theirs)


@pytest.fixture
def callers_context(needs_gl):
    context = moderngl.create_context(430, standalone=True, **({} if WINDOWS else {"backend": "egl"}))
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


@pytest.mark.parametrize("length", [5, 6, 7])
def test_a_swizzled_level_at_an_odd_offset(gpu, length):
    texture = gpudec.load(build.chunk(b"GBIX", bytes(length)) + build.pvrt(0x6C, 9, 128, 64))
    assert_matches_numpy(gpu.decode(texture))
