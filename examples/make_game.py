"""Makes the files in examples/game, which the recipes use, from the example textures. It needs genisoimage."""

import struct
import subprocess
from pathlib import Path

from PIL import Image, ImageEnhance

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

water = Image.fromarray(gpudec.decode(gpudec.load(PS2 / "stage.svm", member="water"))[2:-1, 1:-2, :3])
ImageEnhance.Brightness(water.resize((150, 150))).enhance(0.7).save(GAME / "seen.jpg", quality=60)

# The format that raw_format.py reads.
bricks = gpudec.decode(gpudec.load(PS2 / "bricks.svr"))
body = gpudec.Texture.from_image(bricks, "svr", "psmt8").to_bytes()[32:]
palette = gpudec.Palette.from_colors(gpudec.Palette.from_raw(body, 256, "psmct16", order="csm1").colors)
(GAME / "wall.tex").write_bytes(struct.pack("<4sHHB7x", b"TEX0", 128, 128, 8) + palette.to_bytes()[16:] + body[512:])
