"""Keeps the textures of a search for a second look, without holding all their bytes."""

from contextlib import ExitStack
from functools import partial
from typing import IO, Literal, TypeAlias

from gpudec._core import fs
from gpudec._core.errors import file_error
from gpudec._core.texture import TextureRecord
from gpudec._scan.cache.lazy import LazyTexture, SourceReader

# Where else the textures' bytes are: in the caller's hands, in the files that were just scanned, or nowhere.
Elsewhere: TypeAlias = Literal["held", "in files", "nowhere"]

_MOST_HELD = 32 << 20  # bytes. The rest are read again, from their files or from a temporary one.


class Shelf:
    def __init__(self, elsewhere: Elsewhere, cleanup: ExitStack) -> None:
        self.textures: dict[int, TextureRecord] = {}  # by position
        self._elsewhere = elsewhere
        self._cleanup = cleanup
        self._held = 0
        self._read = SourceReader()
        self._spool: IO[bytes] | None = None

    def put(self, position: int, texture: TextureRecord) -> None:
        if self._elsewhere != "held" and not isinstance(texture, LazyTexture):
            self._held += len(texture.data)
            if self._held > _MOST_HELD:
                texture = self._without_bytes(texture)
        self.textures[position] = texture

    def _without_bytes(self, texture: TextureRecord) -> LazyTexture:
        is_in_a_file = self._elsewhere == "in files" and not texture.missing and fs.isfile(texture.origin.source)
        read = self._read if is_in_a_file else partial(self._read_spooled, self._write_spooled(texture.data))
        return LazyTexture.of(texture.with_data(b""), len(texture.data), texture.content_hash(), read)

    def _write_spooled(self, data: bytes) -> int:
        import tempfile

        try:
            self._spool = self._spool or self._cleanup.enter_context(tempfile.TemporaryFile(buffering=1 << 20))  # noqa: SIM115
            self._spool.write(data)
            return self._spool.tell() - len(data)
        except OSError as error:
            raise file_error(error, "the temporary folder", "keep the textures there") from None

    def _read_spooled(self, start: int, texture: LazyTexture) -> bytes:
        assert self._spool is not None
        self._spool.seek(start)
        return self._spool.read(texture.size)
