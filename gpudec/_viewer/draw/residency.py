"""Which textures are on the GPU: the opened one with all its levels, and a bounded cache of thumbnails."""

from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from gpudec._backend.backend import Backend
from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error
from gpudec._core.texture import TextureRecord
from gpudec._scan.selection import Colouring
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.model.entry import Entry
from gpudec._viewer.model.state import State
from gpudec._viewer.work.loader import Loader

if TYPE_CHECKING:
    import moderngl

THUMBNAIL_BYTES = 128 << 20
_MOST_THUMBNAILS = 4096
_THUMBNAIL_SIDE = 256

_Colouring: TypeAlias = tuple[Alpha, TextureRecord | Colouring | None]


class Resident(NamedTuple):
    entry: Entry
    colouring: _Colouring
    gl: "moderngl.Texture"


class Residency:
    def __init__(self, state: State, backend: Backend, loader: Loader, pictures: Pictures) -> None:
        self.thumbnails: OrderedDict[Entry, Resident] = OrderedDict()  # least recently seen first
        self.thumbnail_bytes = 0
        self.opened: Resident | None = None
        self.loaded: tuple[Entry, TextureRecord] | None = None  # the selected texture, with its bytes
        self.waiting = False
        self._state = state
        self._backend = backend
        self._loader = loader
        self._pictures = pictures

    def update(self) -> bool:
        """Decodes what is on screen and has been read. Returns whether there is anything new to draw."""
        state = self._state
        visible = [] if state.opened else [entry for entry in state.on_screen if isinstance(entry.item, TextureRecord)]
        stale = [entry for entry in visible if not self._is_fresh(self.thumbnails.get(entry), entry)]
        is_wanted = (state.opened or state.requests) and not state.explorer
        selected = state.entry if state.texture and is_wanted else None
        unread = [selected] if selected and not self.selected_texture else []

        arrived = self._loader.exchange([*unread, *stale])
        self.waiting = any(entry not in arrived for entry in (*unread, *stale))
        textures = {}
        for entry, result in arrived.items():
            if isinstance(result, Error):
                entry.item, entry.caption = result, "broken"
            else:
                textures[entry] = result
        if selected and selected in textures:
            self.loaded = selected, textures[selected]
        for entry in visible:
            if entry in self.thumbnails:
                self.thumbnails.move_to_end(entry)
        self._add_thumbnails({entry: textures[entry] for entry in stale if entry in textures}, len(visible))
        return self._update_opened() or bool(arrived)

    @property
    def selected_texture(self) -> TextureRecord | None:
        """With its bytes and the palette on show, once it has been read."""
        if self.loaded is None or self.loaded[0] is not self._state.entry:
            return None
        return self._as_shown(*self.loaded)

    def _as_shown(self, entry: Entry, texture: TextureRecord) -> TextureRecord:
        return self._state.edit_on_show(entry) or self._state.coloured(texture)

    def _colouring(self, entry: Entry) -> _Colouring:
        state, texture = self._state, entry.item
        if not isinstance(texture, TextureRecord):
            return state.look.alpha, None
        return state.look.alpha, state.edit_on_show(entry) or state.colouring_of(texture)

    def _is_fresh(self, resident: Resident | None, entry: Entry) -> bool:
        return resident is not None and resident.entry is entry and resident.colouring == self._colouring(entry)

    def _update_opened(self) -> bool:
        entry, texture = self._state.entry, self.selected_texture
        if not (self._state.opened and entry and texture) or self._is_fresh(self.opened, entry):
            return False
        if self.opened:
            self.opened.gl.release()
        (gl,) = self._backend.upload([texture], self._state.look.alpha, mips=True)
        self.opened = Resident(entry, self._colouring(entry), gl)
        return True

    def _add_thumbnails(self, textures: dict[Entry, TextureRecord], visible: int) -> None:
        if not textures:
            return
        coloured = [self._as_shown(entry, texture) for entry, texture in textures.items()]
        uploaded = self._backend.upload(coloured, self._state.look.alpha, mips=False)
        for entry, gl in zip(textures, uploaded, strict=True):
            self._evict(entry)
            thumbnail = self._pictures.shrunk(gl, _THUMBNAIL_SIDE)
            self.thumbnails[entry] = Resident(entry, self._colouring(entry), thumbnail)
            self.thumbnail_bytes += thumbnail.width * thumbnail.height * 4
        while len(self.thumbnails) > visible and (
            self.thumbnail_bytes > THUMBNAIL_BYTES or len(self.thumbnails) > _MOST_THUMBNAILS
        ):
            self._evict(next(iter(self.thumbnails)))

    def _evict(self, entry: Entry) -> None:
        if resident := self.thumbnails.pop(entry, None):
            self.thumbnail_bytes -= resident.gl.width * resident.gl.height * 4
            resident.gl.release()
