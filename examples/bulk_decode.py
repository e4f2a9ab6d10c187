"""Stream a folder through the decoder, and print each texture's mean colour: bulk_decode.py [PATH]"""

import sys
from pathlib import Path

import gpudec

path = sys.argv[1] if sys.argv[1:] else Path(__file__).parent / "textures"

with gpudec.Decoder() as decoder:
    textures = gpudec.scan(path, on_error=print)
    for decoded in decoder.decode_many(textures, mips=False, on_error=print):
        mean = decoded.levels[0].mean(axis=(0, 1)).astype("uint8")
        print(f"#{mean.tobytes().hex()}  {decoded.texture.name}")
