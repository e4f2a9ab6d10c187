"""DDS: RGBA8 under the original header, which every reader knows."""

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


def encode(levels: Sequence[NDArray[np.uint8]]) -> bytes:
    height, width, _ = levels[0].shape
    flags, capabilities = _DDSD_REQUIRED | _DDSD_PITCH, _DDSCAPS_TEXTURE
    if len(levels) > 1:
        flags |= _DDSD_MIPMAPCOUNT
        capabilities |= _DDSCAPS_COMPLEX | _DDSCAPS_MIPMAP
    header = _HEADER.pack(b"DDS ", 124, flags, height, width, width * 4, len(levels), *_PIXEL_FORMAT, capabilities)
    return b"".join([header, *(np.ascontiguousarray(level).data for level in levels)])
