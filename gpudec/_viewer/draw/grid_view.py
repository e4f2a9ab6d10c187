"""Draws the grid of thumbnails."""

from collections.abc import Iterator

from gpudec._core.errors import Error, UnknownFormatError
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._viewer.draw import first_screen, toolbars, tree_view
from gpudec._viewer.draw.canvas import SMALL, TINY, Canvas, Ink
from gpudec._viewer.draw.pictures import Pictures
from gpudec._viewer.draw.residency import Residency
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.entry import Entry
from gpudec._viewer.model.geometry import Grid, Rect
from gpudec._viewer.model.state import State


def draw(state: State, canvas: Canvas, widgets: Widgets, pictures: Pictures, residency: Residency) -> None:
    grid = state.grid
    hovered = grid.at(state.cursor, state.scroll) if state.cursor and not state.is_over_a_widget else None
    for index in grid.visible(state.scroll):
        entry = state.catalogue.shown[index]
        _picture(state, canvas, pictures, residency, grid.thumbnail(index, state.scroll), entry)
        _labels(state, canvas, grid, index, is_hovered=index == hovered)
    if grid.most_scroll:
        canvas.fill(grid.handle(state.scroll).inset(state.screen.px(3)), Ink.LINE, 4)
    if not grid.count:
        _nothing(state, canvas, widgets)
    if state.tree_area.width:
        tree_view.draw(state, canvas, widgets)
    toolbars.above_grid(state, canvas, widgets)


def _picture(state: State, canvas: Canvas, pictures: Pictures, residency: Residency, box: Rect, entry: Entry) -> None:
    inside = box.inset(state.screen.px(8))
    if isinstance(entry.item, UnknownFormatError):
        canvas.fill(box, Ink.BAR, 3)
        canvas.paragraph(inside, "Holds nothing known. Open it to explore its bytes", Ink.FAINT, SMALL)
    elif isinstance(entry.item, Error):
        canvas.fill(box, Ink.BROKEN_WELL, 3)
        canvas.outline(box, Ink.BROKEN, 3)
        canvas.paragraph(inside, printable(entry.item.args[0]), Ink.BROKEN, SMALL)
    elif resident := residency.thumbnails.get(entry):
        pictures.thumbnail(resident.gl, box.fit(*resident.gl.size))
    else:
        canvas.fill(box, Ink.BAR, 3)


def _labels(state: State, canvas: Canvas, grid: Grid, index: int, *, is_hovered: bool) -> None:
    px, entry = state.screen.px, state.catalogue.shown[index]
    box, is_marked = grid.thumbnail(index, state.scroll), entry.key in state.marked
    is_lit = is_marked or (index == state.selected and not state.marked)
    if is_lit or is_hovered or index == state.selected:
        canvas.outline(grid.tile(index, state.scroll).inset(px(2)), Ink.ACCENT if is_lit else Ink.LINE, 5, 1 + is_lit)
    if is_hovered or (is_marked and len(state.marked) > 1):
        canvas.tick_box(grid.tick_box(index, state.scroll), is_marked)

    line = Rect(box.x - px(3), box.bottom + px(5), box.width + px(6), px(18))
    canvas.text(line, entry.title, Ink.ACCENT if is_lit else Ink.TEXT, align=0.5)
    ink = Ink.BROKEN if entry.caption == "broken" else Ink.FAINT
    canvas.text(line.adjusted(y=line.y + px(17)), entry.caption, ink, SMALL, align=0.5)
    for number, (text, ink) in enumerate(badges_of(state, entry), 1):
        width = min(canvas.width_of(text, TINY) + px(8), box.width)
        chip = Rect(box.right - px(3) - width, box.bottom - px(17) * number - px(1), width, px(15))
        canvas.fill(chip, Ink.BADGE, 3)
        canvas.text(chip, text, ink, TINY, align=0.5)


def badges_of(state: State, entry: Entry) -> Iterator[tuple[str, Ink]]:
    texture = entry.item
    if not isinstance(texture, TextureRecord):
        return
    if state.screenshot and entry.key in state.screenshot.matches:
        yield "match", Ink.EDITED
    if texture.level_count > 1:
        yield "mips", Ink.TEXT
    if texture.needs_palette and not state.palette_of(texture):
        yield "no palette", Ink.WARNING
    if texture.missing:
        yield "damaged", Ink.BROKEN
    if isinstance(state.edits.get(entry.key), Error):
        yield "bad edit", Ink.BROKEN
    elif size := state.resized.get(entry.key):
        yield "enlarged" if size[0] * size[1] > entry.texels else "resized", Ink.EDITED
    elif entry.key in state.edited:
        yield "edited", Ink.EDITED
    if (copies := state.catalogue.copies[entry.content]) > 1:
        yield f"{copies:,} copies", Ink.ACCENT


def _nothing(state: State, canvas: Canvas, widgets: Widgets) -> None:
    if state.screenshot and state.screenshot.focus:
        lines = "Searching…" if state.searching else "No match in this box", ""
    elif state.catalogue.arrangement.edited is not None:
        lines = "No edited texture here", "Esc shows all"
    elif state.catalogue.entries:
        lines = "Nothing matches the filter", "Esc clears it"
    elif state.scanning:
        lines = "Scanning…", ""
    elif state.catalogue.unread:
        lines = "No texture was found", 'Click "Gave no texture" in the tree to explore the files'
    else:
        first_screen.draw(state, canvas, widgets)
        return
    area, px = state.grid.area, state.screen.px
    canvas.text(area.adjusted(y=area.y - px(13)), lines[0], size=20, align=0.5)
    canvas.text(area.adjusted(y=area.y + px(15)), lines[1], Ink.FAINT, align=0.5)
