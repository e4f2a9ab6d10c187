"""Decode one texture with numpy, and save a palette variant of another into the current folder."""

from pathlib import Path

import gpudec

PS2 = Path(__file__).parent / "textures/ps2"

planet = gpudec.load(PS2 / "planet.svr")
rgba = gpudec.decode(planet)
print(f"{planet.name}: {planet.format}, {planet.level_count} levels, an array of {rgba.shape}")

away = gpudec.load(PS2 / "shirt.svr").with_palette(gpudec.load_palette(PS2 / "shirt_away.svp"))
with gpudec.Decoder() as decoder:
    gpudec.save(decoder.decode(away), "shirt_away.png", overwrite=True)
