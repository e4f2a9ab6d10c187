"""Textures as Pillow image files: RGBA, level 0, `auto` alpha. An archive's entries are frames."""

import os
import re
import warnings
from typing import Any

from PIL import Image, ImageFile

from gpudec._consoles.decode import decode_level
from gpudec._consoles.registry import CONSOLES
from gpudec._core import fs
from gpudec._core.errors import Error, FileError, UnknownFormatError, UnsupportedError
from gpudec._core.text import label, listed
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES
from gpudec._scan.scanner import Scanner


class TextureFile(ImageFile.ImageFile):
    format: str
    file_type: FileType
    _unloaded: TextureRecord | None

    @classmethod
    def accepts(cls, prefix: bytes) -> bool:
        """A packed file may have its size in front."""
        if not cls.file_type.magics:
            return re.match(cls.file_type.head, prefix, re.VERBOSE | re.DOTALL) is not None and bool(cls.file_type.head)
        return prefix.startswith(cls.file_type.magics) or prefix.startswith(cls.file_type.magics, 4)

    def _open(self) -> None:
        path = os.fsdecode(self.filename)
        source: Any = path if fs.isfile(path) else self.fp  # a path lets its palette be found
        items = Scanner(search=False).scan(source)
        self._frames = [item for item in items if isinstance(item, TextureRecord | Error)]
        if not any(map(self._is_ours, self._frames)):
            raise SyntaxError(*map(str, self._frames[:1]))  # Pillow's word for "another plugin's, perhaps"
        self.n_frames, self.is_animated = len(self._frames), len(self._frames) > 1
        self._mode = "RGBA"
        self._choose(0)

    def seek(self, frame: int) -> None:
        if self._seek_check(frame):
            self._choose(frame)

    def tell(self) -> int:
        return self._frame

    def load(self) -> Any:
        if texture := self._unloaded:
            if texture.needs_palette:
                where = label(texture.origin.source, texture.origin.member)
                warnings.warn(f"{where} has no palette, so it is grey", stacklevel=2)
            self.im = Image.frombytes("RGBA", self.size, decode_level(texture.or_grey(), 0, "auto").tobytes()).im
            self._unloaded = None
        if self._exclusive_fp and self.fp:
            self.fp.close()
        self.fp = None
        return Image.Image.load(self)

    def _is_ours(self, frame: TextureRecord | Error) -> bool:
        """Several file types may share a magic."""
        if isinstance(frame, Error):
            return not isinstance(frame, UnsupportedError | UnknownFormatError)
        return frame.layout.container == self.file_type.container

    def _choose(self, frame: int) -> None:
        texture = self._frames[frame]
        if isinstance(texture, Error):  # Pillow's users catch OSError
            raise FileError(texture.args[0], texture.source, texture.member, texture.offset) from texture
        self._frame, self._size = frame, (texture.width, texture.height)
        self._unloaded = texture
        self.info = {"name": texture.origin.name, "format": texture.layout.format.name}


def register_plugins() -> None:
    for file_type in FILE_TYPES:
        if file_type.holds == "palette":
            continue
        name = file_type.container.upper()
        consoles = listed([CONSOLES[console].title for console in file_type.consoles], "or")
        attributes = {"format": name, "format_description": f"{consoles} {file_type.holds}", "file_type": file_type}
        plugin: Any = type(f"{name}File", (TextureFile,), attributes)
        globals()[plugin.__name__] = plugin  # so that an opened image can be pickled
        plugin.__module__ = __name__
        Image.register_open(name, plugin, plugin.accepts)
        Image.register_extension(name, file_type.suffix)
