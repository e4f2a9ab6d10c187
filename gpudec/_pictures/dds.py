"""DDS: RGBA8 under the original header, which every reader knows; or BC7, for an emulator."""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Size, flags, height, width, pitch, level count; the pixel format's size, flags, bits and masks; capabilities.
_HEADER = struct.Struct("<4s5I4xI44x2I4x5II16x")
_DDSD_REQUIRED, _DDSD_PITCH, _DDSD_MIPMAPCOUNT = 0x1007, 0x8, 0x20000
_DDPF_RGB, _DDPF_ALPHAPIXELS = 0x40, 0x1
_DDSCAPS_TEXTURE, _DDSCAPS_COMPLEX, _DDSCAPS_MIPMAP = 0x1000, 0x8, 0x400000
_PIXEL_FORMAT = 32, _DDPF_RGB | _DDPF_ALPHAPIXELS, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000
_DDSD_LINEARSIZE, _DDPF_FOURCC = 0x80000, 0x4
_DX10_PIXEL_FORMAT = struct.pack("<II4s20x", 32, _DDPF_FOURCC, b"DX10")
_PIXEL_FORMAT_AT = 76
_DX10_HEADER = struct.pack("<5I", 98, 3, 0, 1, 0)  # BC7_UNORM, as Dolphin refuses the sRGB one; one 2D texture


def encode(levels: Sequence[NDArray[np.uint8]]) -> bytes:
    header = _header(levels, _DDSD_PITCH, levels[0].shape[1] * 4)
    return b"".join([header, *(np.ascontiguousarray(level).data for level in levels)])


def encode_bc7(levels: Sequence[NDArray[np.uint8]]) -> bytes:
    """Level 0's sides must be multiples of 4."""
    blocks = list(map(_as_bc7, levels))
    header = bytearray(_header(levels, _DDSD_LINEARSIZE, len(blocks[0])))
    header[_PIXEL_FORMAT_AT : _PIXEL_FORMAT_AT + len(_DX10_PIXEL_FORMAT)] = _DX10_PIXEL_FORMAT
    return b"".join([header, _DX10_HEADER, *blocks])


def _as_bc7(level: NDArray[np.uint8]) -> bytes:
    from ispc_texcomp import BC7EncSettings, RGBASurface, compress_blocks_bc7

    height, width, _ = level.shape
    whole_blocks = np.pad(level, ((0, -height % 4), (0, -width % 4), (0, 0)), "edge")
    surface = RGBASurface(whole_blocks.tobytes(), whole_blocks.shape[1], whole_blocks.shape[0])
    return bytes(compress_blocks_bc7(surface, BC7EncSettings.from_profile("alpha_veryfast")))


def _header(levels: Sequence[NDArray[np.uint8]], size_flag: int, size: int) -> bytes:
    height, width, _ = levels[0].shape
    flags, capabilities = _DDSD_REQUIRED | size_flag, _DDSCAPS_TEXTURE
    if len(levels) > 1:
        flags |= _DDSD_MIPMAPCOUNT
        capabilities |= _DDSCAPS_COMPLEX | _DDSCAPS_MIPMAP
    return _HEADER.pack(b"DDS ", 124, flags, height, width, size, len(levels), *_PIXEL_FORMAT, capabilities)
