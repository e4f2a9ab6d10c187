"""A texture that holds no bytes until they are asked for."""

from collections.abc import Callable
from typing import Any

from gpudec._core.errors import Error, located
from gpudec._core.processes.notices import notices_to
from gpudec._core.texture import TextureRecord
from gpudec._scan.reread import Rereader


class LazyTexture(TextureRecord):
    """Whatever is derived from it is an ordinary record."""

    size: int
    emulator_names: str | None = None  # as the viewer's filter searches them, if they are known
    _hash: str
    _read: Callable[["LazyTexture"], bytes]

    @classmethod
    def of(
        cls, fields: tuple[Any, ...], size: int, content_hash: str, read: Callable[["LazyTexture"], bytes]
    ) -> "LazyTexture":
        """`fields` are a record's, with empty data."""
        texture = tuple.__new__(cls, fields)
        texture.size, texture._hash, texture._read = size, content_hash, read  # noqa: SLF001
        return texture

    @property
    def data(self) -> bytes:
        return self._read(self)

    def loaded(self) -> TextureRecord:
        return self.with_data(self.data)

    def content_hash(self) -> str:
        return self._hash

    def _replace(self, **changes: Any) -> TextureRecord:  # type: ignore[override]
        return TextureRecord(*self)._replace(**changes if "data" in changes else changes | {"data": self.data})


class SourceReader:
    """Reads lazy textures from their files. `on_change` is called if one is no longer what it was."""

    def __init__(self, on_change: Callable[[], object] = lambda: None) -> None:
        self._rereader = Rereader()
        self._on_change = on_change
        self._last: tuple[LazyTexture, bytes] | None = None

    def __call__(self, texture: LazyTexture) -> bytes:
        if self._last is None or self._last[0] is not texture:
            self._last = texture, self._read(texture)
        return self._last[1]

    def _read(self, texture: LazyTexture) -> bytes:
        try:
            with notices_to(lambda _: None):  # the scan has given them
                data = self._rereader.read(texture.origin, texture.size)
            if texture.with_data(data).content_hash() != texture.content_hash():
                raise Error("has changed since it was scanned; run the command again")
        except Error as error:
            self._on_change()
            raise located(error, texture.origin) from None
        return data
