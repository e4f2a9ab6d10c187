"""What the viewer is showing. No OpenGL and no files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from gpudec._core.alpha import Alpha
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted
from gpudec._core.texture import TextureRecord
from gpudec._find.found import Region
from gpudec._scan.selection import Colouring
from gpudec._viewer.model.catalogue import Catalogue
from gpudec._viewer.model.entry import Entry, Key, key_of
from gpudec._viewer.model.explorer import Explorer
from gpudec._viewer.model.geometry import Camera, Grid, Point, Rect, Screen
from gpudec._viewer.model.jobs import JobDialog, Report
from gpudec._viewer.model.screenshot import Screenshot

# What needs files, or other programs.
Request: TypeAlias = Literal[
    "open files", "open folder", "load plug-in", "paste", "find similar", "explore", "save", "save as",
    "export", "cancel export", "edit", "replace", "show in folder", "revert", "bring back",
    "copy", "patch", "pack", "choose output", "choose dumps", "show output",
    "choose export folder", "choose paint program",
]  # fmt: skip
_MOST_WARNINGS = 1000


class PaletteChoice(NamedTuple):
    key: Key | None  # None is the texture's own, or grey where it has none
    bank: int


@dataclass
class Look:
    """How textures are drawn. It carries over from one to the next."""

    alpha: Alpha = "auto"
    mode: Literal["level", "chain", "plane"] = "level"
    channel: int = 0
    linear: bool = False
    background: int = 0
    tiling: bool = False
    tint: bool = False
    panel: bool = True
    tree: bool = True
    edits: bool = False  # in place of their originals
    thumbnail: int = 128


@dataclass
class State:
    screen: Screen
    look: Look = field(default_factory=Look)
    given_palettes: Sequence[Key] = ()  # from --palette
    catalogue: Catalogue = field(default_factory=Catalogue)
    camera: Camera = field(default_factory=Camera)
    chosen_palettes: dict[Key, PaletteChoice] = field(default_factory=dict)
    selected: int = 0
    opened: bool = False
    scroll: float = 0.0
    level: int = 0
    anchor: int = 0  # where a range starts
    marked: set[Key] = field(default_factory=set)  # the selection
    edits: dict[Key, TextureRecord | Error] = field(default_factory=dict)  # as they would be stored
    edited: set[Key] = field(default_factory=set)  # also those that are not on screen
    resized: dict[Key, tuple[int, int]] = field(default_factory=dict)  # the sizes of such edits
    export: Report | None = None  # while one runs
    job: JobDialog | None = None
    warnings: dict[str, None] = field(default_factory=dict)
    shows_warnings: bool = False
    asks_to_quit: bool = False
    recent: Sequence[str] = ()
    to_open: list[str] = field(default_factory=list)
    export_folder: str = "gpudec-export"
    query_name: str = ""  # of the picture that the grid was last sorted by
    screenshot: Screenshot | None = None  # that picture, if the user gave it
    typing: bool = False  # in the filter
    help: bool = False
    scanning: bool = True
    searching: bool = False
    cursor: Point | None = None
    is_over_a_widget: bool = False
    notice: str = ""
    requests: list[Request] = field(default_factory=list)
    wants_filter: bool = False
    wants_menu: bool = False
    wants_quit: bool = False
    explorer: Explorer | None = None  # it stands in for the opened texture
    copied: str | None = None  # for the window to put on the clipboard

    @property
    def view(self) -> Literal["Grid", "Texture", "Explorer"]:
        return "Explorer" if self.explorer else "Texture" if self.opened else "Grid"

    @property
    def has_dialog(self) -> bool:
        return self.asks_to_quit or self.shows_warnings or self.job is not None

    @property
    def is_writing(self) -> bool:
        return self.export is not None or (self.job is not None and self.job.is_writing)

    def warn(self, problem: str | None) -> None:
        """It stays in the list of warnings."""
        if problem and problem not in self.warnings:
            self.notice = problem
            self.warnings[problem if len(self.warnings) < _MOST_WARNINGS else "There are more."] = None

    def quit(self) -> None:
        self.asks_to_quit, self.wants_quit = self.is_writing, not self.is_writing

    def copy(self, text: str) -> None:
        count = len(text.splitlines())
        self.copied, self.notice = text, f"Copied {counted(count, 'line') if count > 1 else text}"

    @property
    def entry(self) -> Entry | None:
        shown = self.catalogue.shown
        return shown[self.selected] if self.selected < len(shown) else None

    @property
    def texture(self) -> TextureRecord | None:
        """The selected one, perhaps without its bytes."""
        if self.explorer:
            return self.explorer.texture
        entry = self.entry
        if entry is None or not isinstance(entry.item, TextureRecord):
            return None
        resized = self.edit_on_show(entry) if self.opened and entry.key in self.resized else None
        return resized or entry.item

    @property
    def grid(self) -> Grid:
        left = self.tree_area.width + self.screenshot_area.width
        area = self.screen.body.adjusted(x=left, width=self.screen.width - left)
        return Grid(self.screen, area, self.look.thumbnail, len(self.catalogue.shown))

    @property
    def tree_area(self) -> Rect:
        """Without width if there is no room, or nothing to choose."""
        screen = self.screen
        is_shown = self.look.tree and screen.width >= screen.px(600) and len(self.catalogue.rows) > 1
        width = screen.px(250 if screen.width >= screen.px(1000) else 190)
        return screen.body.adjusted(width=width if is_shown and not self.screenshot else 0)

    @property
    def screenshot_area(self) -> Rect:
        return self.screen.body.adjusted(width=self.screen.width * 11 // 20 if self.screenshot else 0)

    @property
    def screenshot_place(self) -> Rect:
        """It leaves room for a caption."""
        assert self.screenshot is not None
        inside = self.screenshot_area.inset(self.screen.px(12))
        room = inside.adjusted(height=max(inside.height - self.screen.px(90), 1))
        return room.fit(*self.screenshot.everywhere[2:]).adjusted(y=room.y)

    def focus_on(self, region: Region | None) -> None:
        """The grid then shows only the textures of that part of the screenshot."""
        assert self.screenshot is not None
        self.screenshot.focus = region
        self.arrange(only=self.screenshot.keys_in_focus())

    @property
    def on_screen(self) -> list[Entry]:
        visible = range(self.selected, self.selected + 1) if self.opened else self.grid.visible(self.scroll)
        return self.catalogue.shown[visible.start : visible.stop]

    @property
    def stage(self) -> Rect:
        """Where an opened texture is drawn."""
        body = self.screen.body
        return body.adjusted(width=body.width - self.screen.panel.width) if self.look.panel or self.explorer else body

    def settle(self) -> None:
        """Bring what depends on the window, the catalogue or the texture back into range."""
        self.selected = max(min(self.selected, len(self.catalogue.shown) - 1), 0)
        self.opened = self.opened and self.entry is not None
        if not self.opened:
            self.explorer = None
        self.scroll = max(min(self.scroll, self.grid.most_scroll), 0)
        texture = self.texture
        self.level = max(min(self.level, texture.level_count - 1), 0) if texture else 0
        if texture and self.camera.fitting:
            content = Rect(0, 0, self._placements()[-1][1].right, texture.height)
            margin = min(self.screen.px(32), self.stage.width / 8, self.stage.height / 8)
            if self.is_tiling:
                margin += self.stage.height / 5
            self.camera.fit(content, self.stage.inset(margin))

    @property
    def is_tiling(self) -> bool:
        return self.look.tiling and self.look.mode == "level"

    def placed_levels(self) -> list[tuple[int, Rect]]:
        """The levels on show, and where on screen."""
        return [(level, self.camera.to_screen(rect, self.stage)) for level, rect in self._placements()]

    def _placements(self) -> list[tuple[int, Rect]]:
        texture = self.texture
        if texture is None:
            return []
        if self.look.mode != "chain":
            return [(self.level, Rect(0, 0, texture.width, texture.height))]
        placed, x = [], 0
        for number, level in enumerate(texture.layout.levels):
            placed.append((number, Rect(x, 0, level.width, level.height)))
            x += level.width + max(texture.width // 32, 1)
        return placed

    def texel_under_cursor(self) -> tuple[int, int, int] | None:
        """Level, x and y."""
        cursor, texture = None if self.is_over_a_widget else self.cursor, self.texture
        if not (self.opened and texture and cursor and self.stage.holds(cursor)) or self.look.mode == "plane":
            return None
        for number, rect in self.placed_levels():
            middle = int(cursor[0]) + 0.5, int(cursor[1]) + 0.5  # where the pixel was sampled
            if rect.holds(middle) or self.is_tiling:
                level = texture.layout.levels[number]
                x = int((middle[0] - rect.x) * level.width // rect.width)
                y = int((middle[1] - rect.y) * level.height // rect.height)
                return number, x % level.width, y % level.height
        return None

    def select(self, index: int) -> None:
        index = max(min(index, len(self.catalogue.shown) - 1), 0)
        if index != self.selected:
            self.selected, self.level, self.camera = index, 0, Camera()
        self.scroll = self.grid.revealing(index, self.scroll)

    def select_key(self, key: Key | None, otherwise: int) -> None:
        shown = enumerate(self.catalogue.shown if key else ())
        self.selected = next((index for index, entry in shown if entry.key == key), otherwise)

    def choose(self, index: int) -> None:
        """That entry alone."""
        self.select(index)
        self.marked = {self.entry.key} if self.entry else set()
        self.anchor = self.selected

    def choose_too(self, index: int) -> None:
        """Or no longer, if it was chosen."""
        self.select(index)
        self.marked = self.marked ^ {self.catalogue.shown[index].key}
        self.anchor = index

    def choose_range(self, index: int) -> None:
        self.select(index)
        first, last = sorted((self.anchor, self.selected))
        self.marked = {entry.key for entry in self.catalogue.shown[first : last + 1]}

    @property
    def picked(self) -> list[Entry]:
        """What an action applies to."""
        if self.marked and not self.opened:
            return [entry for entry in (*self.catalogue.entries, *self.catalogue.unread) if entry.key in self.marked]
        return [self.entry] if self.entry else []

    def arrange(self, *, keeps_place: bool = False, **changes: Any) -> None:
        """Changes fields of the catalogue's arrangement, and goes to the top."""
        entry = self.entry
        self.catalogue.arrange(replace(self.catalogue.arrangement, **changes))
        self.select_key(entry.key if entry and keeps_place else None, 0)
        self.level, self.camera, self.anchor = 0, Camera(), self.selected
        if len(self.marked) == 1:
            self.marked = set()
        self.select(self.selected)

    def set_filter(self, text: str) -> None:
        self.arrange(filter=text, keeps_place=not text)

    @contextmanager
    def keeping_its_place(self) -> Iterator[None]:
        """While the grid's order changes by itself, an entry that the user chose stays the selected one."""
        entry = self.entry if self.opened or self.marked else None
        yield
        if entry and self.entry is not entry:
            self.select_key(entry.key, self.selected)

    def add(self, found: Iterable[Entry]) -> None:
        with self.keeping_its_place():
            self.catalogue.add(found)

    def reload(self, source: str, found: Iterable[Entry]) -> None:
        with self.keeping_its_place():
            self.catalogue.replace(source, found)
        self.marked &= self.catalogue.by_key.keys()

    def edit_on_show(self, entry: Entry) -> TextureRecord | None:
        edit = self.edits.get(entry.key) if self.look.edits else None
        return edit if isinstance(edit, TextureRecord) else None

    def palette_of(self, texture: TextureRecord) -> PaletteRecord | None:
        """The external palette to show a texture with, as fresh as the catalogue has it."""
        if choice := self.chosen_palettes.get(key_of(texture)):
            keys = [choice.key] if choice.key else []
        elif texture.has_external_palette:
            paired = texture.given_palette
            keys = [*self.given_palettes, key_of(paired)] if paired else list(self.given_palettes)
        else:
            return None
        for palette in map(self.catalogue.palette, keys):
            if palette and palette.is_long_enough_for(texture.palette_size):
                return palette
        return texture.given_palette

    def colouring_of(self, texture: TextureRecord) -> Colouring:
        palette, choice = self.palette_of(texture), self.chosen_palettes.get(key_of(texture))
        bank = choice.bank if choice else texture.bank
        count = palette.bank_count(texture.palette_size) if palette else texture.bank_count
        return Colouring(palette, bank if bank < count else 0)

    def coloured(self, texture: TextureRecord) -> TextureRecord:
        palette, bank = self.colouring_of(texture)
        if palette and palette is not texture.given_palette:
            texture = texture.with_palette(palette)
        return texture.in_bank(bank).or_grey()

    def palette_choices(self, texture: TextureRecord) -> tuple[list[PaletteChoice], int]:
        """The cycle of palettes and their banks, and the place in it of the one on show."""
        shown_palette, shown_bank = self.colouring_of(texture)
        palettes = self.catalogue.palettes_for(texture)
        if shown_palette and key_of(shown_palette) not in map(key_of, palettes):
            palettes = [shown_palette, *palettes]
        choices = [] if texture.given_palette else [PaletteChoice(None, bank) for bank in range(texture.bank_count)]
        for palette in palettes:
            key = key_of(palette)
            choices += [PaletteChoice(key, bank) for bank in range(palette.bank_count(texture.palette_size))]
        return choices, choices.index(PaletteChoice(key_of(shown_palette) if shown_palette else None, shown_bank))
