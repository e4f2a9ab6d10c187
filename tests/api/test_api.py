import io
import os
import pickle
import sys

import numpy as np
import pytest
from builders import build
from support import EXAMPLES, picture, run, write_tree

import gpudec

ARCHIVE = build.svm(("a", build.pvrt(seed=1)), ("b", build.pvrt(seed=2)), ("b", build.pvrt(seed=3)), ("", build.pvrt()))


def test_a_textures_fields():
    texture = gpudec.load(EXAMPLES / "ps2/bricks.svr")
    assert (texture.name, texture.member, texture.offset) == ("bricks", "", 0)
    assert (texture.container, texture.format, texture.width, texture.height) == ("svr", "psmt8", 128, 128)
    assert (texture.level_count, texture.palette_size, texture.needs_palette) == (5, 256, False)
    assert texture.metadata == {"global_index": 1, "data_format": 0x6B, "pixel_format": 8}
    assert gpudec.load(build.glide()).metadata == {"version": "1.1"}


def test_every_kind_of_source_gives_the_same(tmp_path):
    data = build.svr()
    path = write_tree(tmp_path, {"日本 語/NO EXTENSION": data + b"\0junk"}) / "日本 語/NO EXTENSION"
    reader, writer = os.pipe()
    os.write(writer, data)
    os.close(writer)
    with path.open("rb") as file, open(reader, "rb") as pipe:
        for source in (path, str(path), bytearray(data), io.BytesIO(data), file, pipe):
            assert np.array_equal(gpudec.decode(gpudec.load(source)), gpudec.decode(gpudec.load(data)))


@pytest.mark.parametrize(
    "header",
    [
        "3df v1.0\r\nI8 \r\nlod range: 2 2\r\naspect ratio: 1 1\r\n",
        "3df v1.4\n# made by hand\ncolor format: i8\nlod range:  2  2 \n#\naspect ratio: 1 1  \n",
        "3DF V1.1\ni8\nLOD Range: 2 2\nAspect Ratio: 1 1\n",
    ],
)
def test_3df_headers_as_people_have_them(header):
    assert gpudec.decode(gpudec.load(header.encode() + b"\n #\r"))[..., 0].tobytes() == b"\n #\r"


def test_members_of_an_archive():
    found = list(gpudec.scan(ARCHIVE))
    assert [(texture.name, texture.member) for texture in found] == [("a", "a"), ("b", "b#1"), ("b", "b#2"), ("", "#3")]
    for number, texture in enumerate(found):
        assert gpudec.load(ARCHIVE, member=texture.member) == texture
        assert texture.metadata["global_index"] == 100 + number
        assert ARCHIVE[texture.offset :].startswith(b"PVRT")
    with pytest.raises(gpudec.Error, match="a, b#1, b#2, #3"):
        gpudec.load(ARCHIVE)
    with pytest.raises(gpudec.UnknownFormatError, match="::c: no such texture"):
        gpudec.load(ARCHIVE, member="c")


def test_textures_and_errors_survive_pickling():
    texture = gpudec.load(EXAMPLES / "ps2/shirt.svr")
    assert pickle.loads(pickle.dumps(texture)) == texture
    with pytest.raises((AttributeError, TypeError)):
        texture.width = 1
    with pytest.raises(FileNotFoundError) as caught:
        gpudec.load("no such file")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, gpudec.Error) and (copy.source, str(copy)) == ("no such file", str(caught.value))


def test_palettes_pair_by_base_name_in_any_case(tmp_path):
    archive = build.svm(("hair", build.pvrt(0x64)), ("eyes", build.pvrt(0x64)))
    palettes = dict.fromkeys(["FACE.Svp", "hair.svp", "head.svp", "lone2.svp"], build.svp())
    write_tree(tmp_path, {"face.svr": build.svr(0x64), "head.svm": archive, "lone.svr": build.svr(0x64), **palettes})
    paired = {texture.name: texture.palette and texture.palette.name for texture in gpudec.scan(tmp_path)}
    assert paired == {"face": "FACE", "hair": "hair", "eyes": "head", "lone": None}
    assert gpudec.load(tmp_path / "face.svr").palette.name == "FACE"
    with pytest.raises(gpudec.PaletteError, match=r"lone\.svr: needs an external palette"):
        gpudec.decode(gpudec.load(tmp_path / "lone.svr"))


def test_grey_palette_and_missing_indices():
    assert gpudec.Palette.grey(16).colors[[0, 1, 15]].tolist() == [[0, 0, 0, 255], [17, 17, 17, 255], [255] * 4]
    with pytest.raises(ValueError, match="no palette indices"):
        gpudec.load(build.glide("yiq")).indices()


@pytest.mark.posix("symbolic links")
def test_a_folder_is_walked_in_order_past_links_and_strangers(tmp_path):
    write_tree(
        tmp_path, {"b/y.svr": build.svr(), "z.svr": build.svr(), "a/x.3df": build.glide(), "a/n.txt": b"hi", "e": b""}
    )
    (tmp_path / "a/up").symlink_to(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    assert [texture.name for texture in gpudec.scan(tmp_path)] == ["z", "x", "y"]


def test_results_come_before_the_error(decoder):
    good, bad = gpudec.load(build.svr()), gpudec.load(build.svr(0x64))
    results = decoder.decode_many([good, good, bad, good])
    assert [next(results).texture, next(results).texture] == [good, good]
    with pytest.raises(gpudec.PaletteError):
        next(results)
    errors = []
    assert len(list(decoder.decode_many([good, bad, good], on_error=errors.append))) == 2
    assert len(errors) == 1


def test_decode_many_is_lazy(decoder):
    texture = gpudec.load(build.svr(0x6D, 9, 128, 128, 3))
    assert len(next(decoder.decode_many(iter(lambda: texture, None), mips=False)).levels) == 1


def test_misuse():
    texture = gpudec.load(build.svr())
    with pytest.raises(ValueError, match="backend"):
        gpudec.Decoder("cuda")
    with pytest.raises(ValueError, match="alpha"):
        gpudec.decode(texture, alpha="premultiplied")
    with pytest.raises(IndexError, match="no level 1"):
        gpudec.decode(texture, level=1)
    with gpudec.Decoder("cpu") as decoder:
        pass
    with pytest.raises(ValueError, match="closed"):
        decoder.decode(texture)


def test_devices_are_selectable(needs_gl):
    with gpudec.Decoder("gpu", device=0) as first, gpudec.Decoder(device=first.device[:6].upper()) as named:
        assert named.device == first.device != "numpy"
    for selector in (42, "Voodoo Banshee"):
        with pytest.raises(gpudec.BackendError, match=f"matches {selector!r}"):
            gpudec.Decoder("gpu", device=selector)


def test_save_keeps_an_existing_file(tmp_path):
    first, second = gpudec.Decoder("cpu").decode_many(gpudec.load(build.svr(seed=seed)) for seed in (1, 2))
    gpudec.save(first, tmp_path / "a.PNG")
    with pytest.raises(FileExistsError):
        gpudec.save(second, tmp_path / "a.PNG")
    assert np.array_equal(picture(tmp_path / "a.PNG"), first.levels[0])
    gpudec.save(second, tmp_path / "a.PNG", overwrite=True)
    assert np.array_equal(picture(tmp_path / "a.PNG"), second.levels[0])


@pytest.mark.posix("a system without OpenGL")
def test_numpy_works_with_no_gl_library():
    program = """if True:
        import ctypes, sys, numpy
        sys.modules.update(moderngl=None, glfw=None)
        def missing(name, *rest, **more): raise OSError(name)
        ctypes.CDLL = missing
        import gpudec
        decoder = gpudec.Decoder()
        print(decoder.backend, decoder.decode(gpudec.load(sys.argv[1])).levels[0].shape)
        gpudec.Decoder("gpu")
    """
    result = run(sys.executable, "-c", program, EXAMPLES / "ps2/gem.svr")
    assert result.stdout == "cpu (64, 64, 4)\n"
    assert "BackendError: no OpenGL 4.3 device" in result.stderr and "not installed" in result.stderr
