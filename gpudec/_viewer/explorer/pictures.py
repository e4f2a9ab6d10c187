"""The raw explorer's textures on the GPU. The file goes up a window at a time, and a change only decodes again."""

from typing import TYPE_CHECKING

from gpudec._backend.backend import Backend
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord
from gpudec._gpu.window import FileWindow
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.model.explorer import Explorer

if TYPE_CHECKING:
    import moderngl

WINDOW = 8 << 20
_THUMBNAIL_SIDE = 128


class ExplorerPictures:
    def __init__(self, context: "moderngl.Context", backend: Backend, pictures: Pictures) -> None:
        self.main: moderngl.Texture | None = None
        self.guesses: list[moderngl.Texture] = []
        self.uploads = 0
        self._context = context
        self._backend = backend
        self._pictures = pictures
        self._explorer: Explorer | None = None
        self._window: FileWindow | None = None
        self._shown: tuple[TextureRecord, Alpha] | None = None
        self._guessed: object = None

    def update(self, explorer: Explorer | None, alpha: Alpha) -> bool:
        """Decodes the texture and its guesses again, if they have changed. Returns whether they had."""
        if explorer is not self._explorer:
            self._forget()
            self._explorer = explorer
        if explorer is None or (self._shown and self._shown[0] is explorer.texture and self._shown[1] == alpha):
            return False
        self._shown = explorer.texture, alpha
        if self.main:
            self.main.release()
        self.main = self._decode(explorer, explorer.texture, alpha)

        guessed = explorer.guesses, explorer.uses_clut, explorer.clut, alpha
        if guessed != self._guessed:
            self._guessed = guessed
            self._release_guesses()
            for layout in explorer.guesses:
                whole = self._decode(explorer, explorer.texture_for(layout), alpha)
                self.guesses.append(self._pictures.shrunk(whole, _THUMBNAIL_SIDE))
        return True

    def _decode(self, explorer: Explorer, texture: TextureRecord, alpha: Alpha) -> "moderngl.Texture":
        if not self._backend.uploads_by_shader or len(texture.data) > WINDOW // 2:
            return self._backend.upload([texture], alpha, mips=False)[0]
        if self._window is None or not self._window.holds(texture):
            self._move_window(explorer, texture)
        assert self._window is not None
        return self._backend.upload_from(self._window, texture, alpha)

    def _move_window(self, explorer: Explorer, texture: TextureRecord) -> None:
        """With zeros past the file's end, so that it holds a texture that runs over."""
        span = explorer.data.span
        start = max(texture.origin.start - WINDOW // 4, span.start)
        try:
            data = span.read(start - span.start, WINDOW).ljust(WINDOW, b"\0")
        except Error:  # some of it is damaged
            start, data = texture.origin.start, texture.data
        if self._window:
            self._window.release()
        self._window = FileWindow(self._context, start - start % 4, bytes(start % 4) + data)
        self.uploads += 1

    def _release_guesses(self) -> None:
        while self.guesses:
            self.guesses.pop().release()

    def _forget(self) -> None:
        self._release_guesses()
        for resource in (self.main, self._window):
            if resource:
                resource.release()
        self.main = self._window = self._shown = self._guessed = None
