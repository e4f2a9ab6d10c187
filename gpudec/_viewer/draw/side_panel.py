"""Draws the facts about an opened texture, the texel inspector and the palette."""

from gpudec._consoles.decode import palette_rgba
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._viewer.draw.canvas import SMALL, Canvas, Ink
from gpudec._viewer.model import facts
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.state import State

_ROW = 19  # points


def draw(state: State, canvas: Canvas, texture: TextureRecord, path: str, places: dict[str, Rect]) -> int | None:
    """Returns the index of the swatch that is pointed at."""
    canvas.fill(state.screen.panel, Ink.BAR)
    hovered = state.texel_under_cursor()
    texel = facts.inspect(texture, *hovered) if hovered else None
    with canvas.clipped(state.screen.panel):
        column = _Column(state, canvas)
        column.heading("TEXTURE")
        column.facts(facts.about_texture(texture, path))
        heading = column.heading("TEXEL")
        if texel:
            column.facts(facts.about_texel(texture, texel))
            swatch = Rect(heading.right - state.screen.px(40), heading.y + 2, state.screen.px(40), heading.height - 4)
            canvas.fill(swatch, _ink([*texel.scaled[:3], 255]), 2)
        else:
            canvas.text(column.row(), "Point at the texture", Ink.FAINT, SMALL)
            column.row(_ROW * 4)
        if (palette := texture.palette) and state.texture:
            choices, place = state.palette_choices(state.texture)
            canvas.text(column.heading("PALETTE"), f"{place + 1} of {len(choices)}", Ink.FAINT, SMALL, align=1)
            name = "embedded" if texture.given_palette is None else palette.origin.name or palette.origin.member
            bank = f", bank {texture.bank}" if texture.bank_count > 1 else ""
            column.facts([("Name", printable(name) + bank)])
            cells = column.swatches(palette, texture.palette_size)
            places["first swatch"] = cells[0]
            pointed = next((n for n, cell in enumerate(cells) if state.cursor and cell.holds(state.cursor)), None)
            marked = texel.palette_index if texel else pointed
            if marked is not None and marked < len(cells):
                canvas.outline(cells[marked].inset(-1), Ink.TEXT, thickness=2)
            return pointed
    return None


class _Column:
    def __init__(self, state: State, canvas: Canvas) -> None:
        self._canvas = canvas
        self._px = state.screen.px
        self._inside = state.screen.panel.inset(self._px(14))
        self._y = state.screen.panel.y - self._px(4)

    def row(self, points: float = _ROW) -> Rect:
        self._y += self._px(points)
        return self._inside.adjusted(y=self._y - self._px(points), height=self._px(points))

    def heading(self, text: str) -> Rect:
        self.row(12)
        row = self.row(22)
        self._canvas.text(row, text, Ink.ACCENT, SMALL)
        return row

    def facts(self, rows: facts.Facts) -> None:
        indent = self._px(84)
        for name, value in rows:
            row = self.row()
            self._canvas.text(row, name, Ink.FAINT, SMALL)
            self._canvas.text(row.adjusted(x=row.x + indent, width=row.width - indent), value, size=SMALL)

    def swatches(self, palette: PaletteRecord, palette_size: int) -> list[Rect]:
        colours = palette_rgba(palette)[:palette_size].tolist()
        columns, top = (16 if len(colours) > 16 else 8), self.row(6).bottom
        width = self._inside.width // columns
        height = max(min(width, (self._inside.bottom - top) * columns // len(colours)), 3)
        cells = [
            Rect(self._inside.x + n % columns * width, top + n // columns * height, width - 1, height - 1)
            for n in range(len(colours))
        ]
        for cell, colour in zip(cells, colours, strict=True):
            self._canvas.fill(cell, _ink([*colour[:3], 255]))
            if colour[3] < 255:  # a strip of grey for alpha, so that the colour under it still shows
                self._canvas.fill(
                    cell.adjusted(y=cell.bottom - height // 4, height=height // 4), _ink([colour[3]] * 3 + [255])
                )
        return cells


def _ink(rgba: list[int]) -> int:
    return int.from_bytes(bytes(rgba), "little")
