"""Makes the files in examples/game, which the recipes use, from the example textures. It needs genisoimage."""

import struct
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

import gpudec

EXAMPLES = Path(__file__).parent
PS2, GAME = EXAMPLES / "textures/ps2", EXAMPLES / "game"
DISC = {
    "MENU/BADGE.TM2": "shield.tm2",
    "MENU/GEM.SVR": "gem.svr",
    "KITS/SHIRT.SVR": "shirt.svr",
    "KITS/SHIRT.SVP": "shirt.svp",
    "STAGE/PARK.SVM": "stage.svm",
}

GAME.mkdir(exist_ok=True)
grafts = [f"{name}={PS2 / file}" for name, file in DISC.items()]
subprocess.run(["genisoimage", "-quiet", "-no-pad", "-o", GAME / "game.iso", "-graft-points", *grafts], check=True)

screen = Image.new("RGB", (480, 360), "#7fa6d0")
# Each with its repeats, and the perspective from the screen to its texels.
for name, repeats, perspective in (
    ("stage.svm::cobbles", 2, (3.0, 2.2, -700, 0, 4.6, -920, 0, 0.008)),
    ("stage.svm::planks", 1, (0.35, 0, 0, -0.2, 0.42, -10, -0.004, 0)),
    ("shield.tm2", 1, (1.23, 0, -443, 0, 1.23, -17, 0, 0)),
):
    texture = Image.fromarray(np.tile(gpudec.decode(gpudec.load(f"{PS2}/{name}")), (repeats, repeats, 1)))
    drawn = texture.transform(screen.size, Image.Transform.PERSPECTIVE, perspective, Image.Resampling.BILINEAR)
    screen.paste(drawn, mask=drawn)
screen.save(GAME / "seen.jpg", quality=70)

# The format that raw_format.py reads.
bricks = gpudec.decode(gpudec.load(PS2 / "bricks.svr"))
body = gpudec.Texture.from_image(bricks, "svr", "psmt8").to_bytes()[32:]
palette = gpudec.Palette.from_colors(gpudec.Palette.from_raw(body, 256, "psmct16", order="csm1").colors)
(GAME / "wall.tex").write_bytes(struct.pack("<4sHHB7x", b"TEX0", 128, 128, 8) + palette.to_bytes()[16:] + body[512:])
