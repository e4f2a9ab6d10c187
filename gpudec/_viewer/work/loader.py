"""Reads the bytes of what is on screen, in the background."""

import threading
from collections.abc import Callable

from gpudec._core.errors import Error, located
from gpudec._core.texture import TextureRecord
from gpudec._scan.reread import Rereader
from gpudec._viewer.model.entry import Entry

_TEXELS_A_FRAME = 1 << 20  # it reads no further ahead, which also bounds what one frame decodes


class Loader:
    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._changed = threading.Condition()
        self._wanted: list[Entry] = []
        self._ready: dict[Entry, TextureRecord | Error] = {}
        self._texels = 0
        self._stopped = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def exchange(self, wanted: list[Entry]) -> dict[Entry, TextureRecord | Error]:
        """Those of `wanted` that are ready. The rest replace what was asked for before."""
        with self._changed:
            ready = {entry: self._ready[entry] for entry in wanted if entry in self._ready}
            self._wanted = [entry for entry in wanted if entry not in ready]
            self._ready, self._texels = {}, 0
            if self._wanted:
                self._changed.notify()
        return ready

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def _next(self) -> Entry | None:
        if self._texels >= _TEXELS_A_FRAME:
            return None
        return next((entry for entry in self._wanted if entry not in self._ready), None)

    def _serve(self) -> None:
        rereader = Rereader()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stopped or self._next())
                if self._stopped or (entry := self._next()) is None:
                    return
            loaded = _load(entry, rereader)
            with self._changed:
                self._ready[entry] = loaded
                self._texels += loaded.width * loaded.height if isinstance(loaded, TextureRecord) else 0
                if not self._stopped:
                    self._wake()


def _load(entry: Entry, rereader: Rereader) -> TextureRecord | Error:
    texture = entry.item
    assert isinstance(texture, TextureRecord)
    if not entry.size:
        return texture
    try:
        # Salvaged textures are short, and so is a file caught halfway through being saved.
        return texture.with_data(rereader.read(texture.origin, entry.size).ljust(entry.size, b"\0"))
    except Error as error:
        return located(error, texture.origin)
