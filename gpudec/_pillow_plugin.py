"""Textures as Pillow image files: RGBA, level 0, `auto` alpha."""

import os
import warnings
from typing import Any

from PIL import Image, ImageFile

from gpudec._decoder import decode
from gpudec._model.errors import Error, FileError, UnsupportedError
from gpudec._model.text import label
from gpudec._model.texture import Texture
from gpudec._scan.walker import Walker


class TextureFile(ImageFile.ImageFile):
    format: str
    magics: tuple[bytes, ...]
    _unloaded: Texture | None

    @classmethod
    def accepts(cls, prefix: bytes) -> bool:
        return prefix.startswith(cls.magics)

    def _open(self) -> None:
        path = os.fsdecode(self.filename)
        source: Any = path if os.path.isfile(path) else self.fp  # a path lets its SVP be found
        self._frames = [item for item in Walker(search=False).walk(source) if isinstance(item, Texture | Error)]
        if all(isinstance(frame, UnsupportedError) for frame in self._frames):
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
                warnings.warn(f"{label(texture.source, texture.member)} has no palette, so it is grey", stacklevel=2)
            self.im = Image.frombytes("RGBA", self.size, decode(texture._or_grey()).tobytes()).im
            self._unloaded = None
        if self._exclusive_fp and self.fp:
            self.fp.close()
        self.fp = None
        return Image.Image.load(self)

    def _choose(self, frame: int) -> None:
        texture = self._frames[frame]
        if isinstance(texture, Error):  # Pillow's users catch OSError
            raise FileError(texture.args[0], texture.source, texture.member, texture.offset) from texture
        self._frame, self._size = frame, (texture.width, texture.height)
        self._unloaded = texture
        self.info = {"name": texture.name, "format": texture.format}


class SvrFile(TextureFile):
    format, format_description, magics = "SVR", "Sega PS2 texture", (b"GBIX", b"GCIX", b"PVRT")


class SvmFile(TextureFile):
    format, format_description, magics = "SVM", "Sega PS2 texture archive", (b"PVMH",)


class GlideFile(TextureFile):
    format, format_description, magics = "3DF", "3dfx Glide texture", (b"3df ", b"3DF ")


PLUGINS = SvrFile, SvmFile, GlideFile
