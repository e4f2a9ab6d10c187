"""A wrong argument says what to pass."""

import io

import pytest
from builders import build

import gpudec
from gpudec import Palette, Texture

TEXTURE, DECODER = gpudec.load(build.svr()), gpudec.Decoder("cpu")
MISTAKES = {
    "gpudec.load": [lambda: gpudec.decode("a.svr"), lambda: DECODER.decode(b"PVRT"), lambda: DECODER.upload(None)],
    "gpudec.scan": [
        lambda: DECODER.decode_many("folder"),
        lambda: DECODER.upload_many(TEXTURE),
        lambda: list(DECODER.decode_many(["a.svr"])),
        lambda: DECODER.find(gpudec.decode(TEXTURE), "game.iso"),
    ],
    "load_palette": [lambda: TEXTURE.with_palette("a.svp"), lambda: Texture.from_raw(b"1", 1, 1, "psmt8", palette=b"")],
    "Decoder": [lambda: gpudec.save(TEXTURE, "a.png"), lambda: gpudec.scan(b"", decoder="gpu")],
    "'rb'": [lambda: gpudec.load(7), lambda: gpudec.scan(["a"]), lambda: gpudec.load_palette(io.StringIO())],
    "whole number": [lambda: gpudec.decode(TEXTURE, level="1"), lambda: Palette.from_raw(b"", 1.5, "psmct32")],
    "name": [lambda: TEXTURE.with_swizzle(True), lambda: Texture.from_raw(b"", 1, 1, 0x13)],
    "PIL.Image.open": [lambda: TEXTURE.with_image("a.png")],
    "moderngl": [lambda: gpudec.Decoder(context=1)],
}


@pytest.mark.parametrize(("advice", "mistake"), [(advice, each) for advice in MISTAKES for each in MISTAKES[advice]])
def test_a_type_error_says_what_to_pass(advice, mistake):
    with pytest.raises(TypeError, match=advice):
        mistake()
