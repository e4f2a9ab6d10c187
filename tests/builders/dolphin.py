"""Has the real Dolphin draw GameCube textures. It plays a FIFO log, which is a recording of the GPU's commands."""

import os
import re
import shutil
import struct
import subprocess
from typing import NamedTuple

import numpy as np
from PIL import Image

LARGEST_DRAWN = 256  # of a larger picture, only the top left is drawn
_COMMANDS_AT, _COPIES_AT, _TEXTURES_AT = 0x100000, 0x200000, 0x400000  # in the console's memory
_GAME_ID = "00000000"  # of any log
_CONFIG = {
    "Dolphin.ini": {
        "Analytics": {"Enabled": False, "PermissionAsked": True},
        "AutoUpdate": {"UpdateTrack": ""},
        "General": {"UseDiscordPresence": False},
        "Interface": {"UsePanicHandlers": False},
        "DSP": {"Backend": "No Audio Output"},
        "Core": {"CPUThread": False, "EmulationSpeed": 0},
        "FifoPlayer": {"LoopReplay": False},
    },
    "GFX.ini": {
        "Settings": {
            "HiresTextures": True,
            "DumpEFBTarget": True,
            "SafeTextureCacheColorSamples": 1,
            "InternalResolution": 1,
        },
        "Hacks": {"EFBToTextureEnable": True},
    },
}


class GxTexture(NamedTuple):
    format: int
    width: int
    height: int
    level_count: int
    levels: bytes
    palette: bytes
    entry_type: int
    has_mip_filter: bool


def program():
    return shutil.which("dolphin-emu-nogui", path=os.environ["PATH"] + os.pathsep + "/usr/games")


def draw(textures, scales, pack, user_folder, *, dumps=False):
    """For each texture, an unfiltered picture at each scale. With `dumps`, it dumps what it does not replace."""
    for folder in ("Config", "Dump/Textures", "Load/Textures"):
        (user_folder / folder).mkdir(parents=True)
    for name, sections in _CONFIG.items():
        lines = []
        for section, values in sections.items():
            lines += [f"[{section}]", *(f"{key}={value}" for key, value in values.items())]
            lines += [f"DumpTextures={dumps}"] if section == "Settings" else []
        (user_folder / "Config" / name).write_text("\n".join(lines) + "\n")
    if pack:
        (user_folder / "Load/Textures" / _GAME_ID).symlink_to(pack)
    (user_folder / "draw.dff").write_bytes(_log(textures, scales))
    command = [
        program(),
        "--user",
        user_folder,
        "--platform",
        "x11",
        "--video_backend",
        "OGL",
        "--exec",
        user_folder / "draw.dff",
    ]
    result = subprocess.run(
        ["xvfb-run", "--auto-servernum", "timeout", "-k", "5", "200", *command], capture_output=True
    )

    copies = sorted(
        user_folder.glob("Dump/Textures/efb*_6.png"), key=lambda path: int(re.findall(r"\d+", path.stem)[1])
    )
    count = 2 * len(textures) * len(scales)
    assert len(copies) >= count, result
    planes = [np.asarray(Image.open(path).convert("RGB")) for path in copies[-count:]]  # the player makes some first
    pictures = [np.dstack([colour, alpha[..., 0]]) for colour, alpha in zip(planes[::2], planes[1::2], strict=True)]
    return [pictures[start : start + len(scales)] for start in range(0, len(pictures), len(scales))]


def dump_folder(user_folder):
    return user_folder / "Dump/Textures" / _GAME_ID


def _log(textures, scales):
    """A header, a table of frames, and for each a memory update and its commands. Each texture gets a frame."""
    table, body, address = b"", b"", _TEXTURES_AT
    for texture in textures:
        memory = texture.palette.ljust(512, b"\0") + texture.levels
        commands = _pipeline() + _binding(texture, address)
        commands += b"".join(_drawing(texture.width * scale, texture.height * scale) for scale in scales)
        commands += _registers({0x4A: 31 << 10 | 31, 0x4D: 2, 0x52: 1 << 14 | 3})  # a copy to the screen ends it
        update_at = 128 + 64 * len(textures) + len(body)
        memory_at = update_at + 24
        table += struct.pack(
            "<QIIIQI32x", memory_at + len(memory), len(commands), _COMMANDS_AT, _COPIES_AT - 32, update_at, 1
        )
        body += struct.pack("<IIQIB3x", 0, address, memory_at, len(memory), 1) + memory + commands
        address += len(memory)
    return struct.pack("<III48xQII", 0x0D01F1F0, 3, 1, 128, len(textures), 0).ljust(128, b"\0") + table + body


def _registers(values):
    """Of the pixel pipeline."""
    return b"".join(b"\x61" + (register << 24 | value).to_bytes(4) for register, value in values.items())


def _transform(address, layout, *values):
    return struct.pack(f">BHH{layout}", 0x10, len(values) - 1, address, *values)


def _pipeline():
    """Vertices are a place in pixels and a place in the texture. A texel goes to the frame buffer as it is."""
    two_floats_twice = 1 << 30 | 4 << 22 | 1 << 21 | 4 << 1
    vertex_format = {0x30: 0, 0x50: 1 << 9, 0x60: 1, 0x70: two_floats_twice, 0x80: 1 << 31, 0x90: 0}
    commands = [struct.pack(">BBI", 0x08, *setting) for setting in vertex_format.items()]
    commands += [
        _transform(0, "12f", *np.eye(3, 4).flat),
        _transform(0x1008, "2I", 1 << 4, 0),  # one pair of coordinates, and no colour
        _transform(0x1018, "I", 0),
        _transform(0x103F, "2I", 1, 5 << 7),
        _transform(0x101A, "6f", 256, -256, 0xFFFFFF, 598, 598, 0xFFFFFF),  # the viewport
        _transform(0x1020, "6fI", 1 / 256, -1, -1 / 256, 1, 0, -0.5, 1),  # an orthographic projection
    ]
    scissor = {0x20: 342 << 12 | 342, 0x21: 981 << 12 | 869, 0x59: 171 << 10 | 171}
    one_stage = {0x00: 1, 0x28: 7 << 7 | 1 << 6, 0xC1: 0x08FFC0, 0xF6: 1 << 2, 0xF7: 3 << 2 | 2}
    no_tests = {0x40: 0, 0x41: 0x18, 0x43: 0, 0xF3: 0x3F << 16}
    plain_copies = {0x49: 0, 0x4B: _COPIES_AT >> 5, 0x4E: 256, 0x53: 22 << 18 | 21 << 12, 0x54: 21}
    return b"".join(commands) + _registers(scissor | one_stage | no_tests | plain_copies)


def _binding(texture, address):
    right, bottom = texture.width - 1, texture.height - 1
    palette = {0x64: address >> 5, 0x65: 16 << 10 | 0x200, 0x98: texture.entry_type << 10 | 0x200}
    sampler = {0x80: texture.has_mip_filter << 5, 0x84: texture.level_count - 1 << 12, 0x30: right, 0x31: bottom}
    image = {
        0x88: texture.format << 20 | bottom << 10 | right,
        0x94: address + 512 >> 5,
        0x8C: 0x0D8000,
        0x90: 0x0DC000,
    }
    return _registers(palette | sampler | image | {0x66: 0})


def _drawing(width, height):
    """Its colours, and then its alpha as grey, as the frame buffer would keep only 6 bits of that."""
    across, down = min(width, LARGEST_DRAWN), min(height, LARGEST_DRAWN)
    corners = [(0, 0), (across, 0), (across, down), (0, down)]
    quad = b"\x80\0\4" + b"".join(struct.pack(">4f", x, y, x / width, y / height) for x, y in corners)
    copy = _registers({0x4A: down - 1 << 10 | across - 1, 0x4D: (across + 3) // 4 * 2, 0x52: 1 << 16 | 12 << 3 | 3})
    return b"".join(_registers({0xC0: source}) + quad + copy for source in (0x08FFF8, 0x08FFF9))
