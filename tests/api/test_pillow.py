import io

import numpy as np
import pytest
from builders import build
from PIL import Image, ImageSequence, UnidentifiedImageError
from support import DATA, EXAMPLES, picture

import gpudec
import gpudec.pillow

FILES = {
    EXAMPLES / "ps2/shirt.svr": "SVR",
    EXAMPLES / "ps2/stage.svm": "SVM",
    EXAMPLES / "glide/marble.3df": "3DF",
    DATA / "ps2/tim2/several.tm2": "TIM2",
    DATA / "ninja/pvr/gbix_length0.pvr": "PVR",
    DATA / "ninja/pvr/rle_rgb565.pvz": "PVR",
    DATA / "ninja/pvr/odd_names.pvm": "PVM",
    DATA / "ninja/gvr/gcix.gvr": "GVR",
    DATA / "ninja/gvr/odd_names.gvm": "GVM",
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_open(path):
    with Image.open(path) as image:
        assert (image.format, image.mode) == (FILES[path], "RGBA")
        for frame, texture in zip(ImageSequence.Iterator(image), gpudec.scan(path), strict=True):
            assert np.array_equal(frame, gpudec.decode(texture)) and frame.info["name"] == texture.name
        image.seek(0)
        image.putpixel((0, 0), (1, 2, 3, 4))
        image.thumbnail((300, 300))
        assert image.copy().getpixel((0, 0)) == (1, 2, 3, 4)


def test_bad_files_raise_what_pillow_users_catch():
    with pytest.raises(OSError, match="truncated"):
        Image.open(io.BytesIO(build.svr()[:99]))
    with pytest.raises(UnidentifiedImageError):
        Image.open(io.BytesIO(build.svr(0x7E, body=bytes(64))))
    with pytest.warns(UserWarning, match="no palette"):
        Image.open(io.BytesIO(build.svr(0x62))).load()


def test_arrays_and_notebooks():
    texture = gpudec.load(build.svr(0x6D, levels=2))
    decoded = gpudec.Decoder("cpu").decode(texture)
    assert np.asarray(decoded) is decoded.levels[0] and np.array(decoded) is not decoded.levels[0]
    assert np.asarray(decoded, float).dtype == float
    for shown in (texture, decoded):
        assert np.array_equal(picture(io.BytesIO(shown._repr_png_())), decoded.levels[0])
    assert gpudec.load(build.svr(0x62))._repr_png_().startswith(b"\x89PNG")


def test_a_tga_that_starts_like_a_bti_stays_pillows(tmp_path):
    """Pillow asks its own TGA reader last, as that has no magic."""
    Image.new("RGB", (80, 80), "red").save(tmp_path / "a.tga")
    with Image.open(tmp_path / "a.tga", formats=["BTI", "TGA"]) as image:
        assert image.format == "TGA"
