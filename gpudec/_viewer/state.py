"""What the viewer is showing. No OpenGL and no files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from gpudec._core.alpha import Alpha
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._viewer.catalogue import Catalogue
from gpudec._viewer.entry import Entry, Key
from gpudec._viewer.explorer import Explorer
from gpudec._viewer.geometry import Camera, Grid, Point, Rect, Screen

PaletteChoice: TypeAlias = Key | int  # a number is one of the texture's own; 0 is also grey, where it has none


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
    filter: str = ""
    typing: bool = False
    help: bool = False
    scanning: bool = True
    cursor: Point | None = None
    notice: str = ""
    wants_export: bool = False
    wants_quit: bool = False
    wants_explorer: bool = False
    explorer: Explorer | None = None  # it stands in for the opened texture
    copied: str | None = None  # for the window to put on the clipboard

    @property
    def view(self) -> Literal["Grid", "Texture", "Explorer"]:
        return "Explorer" if self.explorer else "Texture" if self.opened else "Grid"

    def copy(self, text: str) -> None:
        self.copied, self.notice = text, f"Copied: {text}"

    @property
    def entry(self) -> Entry | None:
        shown = self.catalogue.shown
        return shown[self.selected] if self.selected < len(shown) else None

    @property
    def texture(self) -> TextureRecord | None:
        """The selected one, perhaps without its bytes."""
        if self.explorer:
            return self.explorer.texture
        return self.entry.item if self.entry and isinstance(self.entry.item, TextureRecord) else None

    @property
    def grid(self) -> Grid:
        return Grid(self.screen, self.look.thumbnail, len(self.catalogue.shown))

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
        cursor, texture = self.cursor, self.texture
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
        shown = enumerate(self.catalogue.shown)
        self.selected = next((index for index, entry in shown if entry.key == key), otherwise)

    def set_filter(self, text: str) -> None:
        entry = self.entry
        self.filter = text
        self.catalogue.filter(text)
        self.select_key(entry.key if entry and not text else None, 0)  # clearing it keeps the place
        self.level, self.camera = 0, Camera()
        self.select(self.selected)

    def reload(self, source: str, found: Iterable[Entry]) -> None:
        entry = self.entry
        self.catalogue.replace(source, found)
        self.select_key(entry.key if entry else None, self.selected)

    def palette_of(self, texture: TextureRecord) -> PaletteRecord | None:
        """The external palette to show a texture with, as fresh as the catalogue has it."""
        key = source_and_member(texture)
        if key in self.chosen_palettes:
            choice = self.chosen_palettes[key]
            keys = [] if isinstance(choice, int) else [choice]
        elif texture.has_external_palette:
            paired = texture.given_palette
            keys = [*self.given_palettes, source_and_member(paired)] if paired else list(self.given_palettes)
        else:
            return None
        for palette in map(self.catalogue.palette, keys):
            if palette and palette.is_long_enough_for(texture.palette_size):
                return palette
        return texture.given_palette

    def embedded_number(self, texture: TextureRecord) -> int:
        choice = self.chosen_palettes.get(source_and_member(texture))
        return choice if isinstance(choice, int) and choice < len(texture.layout.cluts) else 0

    def coloured(self, texture: TextureRecord) -> TextureRecord:
        if palette := self.palette_of(texture):
            return texture if palette is texture.given_palette else texture.with_palette(palette)
        number = self.embedded_number(texture)
        return texture.with_embedded_palette(number) if number else texture.or_grey()

    def palette_choices(self, texture: TextureRecord) -> tuple[list[PaletteChoice], int]:
        """The cycle of palettes, and the place in it of the one on show."""
        choices: list[PaletteChoice] = []
        if texture.given_palette is None:
            choices += range(len(texture.layout.cluts) or 1)
        choices += [source_and_member(each) for each in self.catalogue.palettes_for(texture)]
        palette = self.palette_of(texture)
        shown = source_and_member(palette) if palette else self.embedded_number(texture)
        return (choices, choices.index(shown)) if shown in choices else ([shown, *choices], 0)
