"""Draws the grid of thumbnails and its filter box."""

from gpudec._core.errors import Error, UnknownFormatError
from gpudec._core.text import counted, printable
from gpudec._viewer.canvas import SMALL, Canvas, Ink
from gpudec._viewer.geometry import Grid, Rect
from gpudec._viewer.pictures import Pictures
from gpudec._viewer.residency import Residency
from gpudec._viewer.state import State


def draw(state: State, canvas: Canvas, pictures: Pictures, residency: Residency) -> None:
    grid = state.grid
    for index in grid.visible(state.scroll):
        _tile(state, canvas, pictures, residency, grid, index)
    if grid.most_scroll:
        canvas.fill(grid.handle(state.scroll).inset(state.screen.px(3)), Ink.LINE, 4)
    if not grid.count:
        _nothing(state, canvas)
    _top_bar(state, canvas)


def _tile(state: State, canvas: Canvas, pictures: Pictures, residency: Residency, grid: Grid, index: int) -> None:
    px, entry = state.screen.px, state.catalogue.shown[index]
    box = grid.thumbnail(index, state.scroll)
    broken = entry.item if isinstance(entry.item, Error) else None
    if isinstance(broken, UnknownFormatError):
        canvas.fill(box, Ink.BAR, 3)
        canvas.paragraph(box.inset(px(8)), "Holds nothing known. Open it to explore its bytes", Ink.FAINT, SMALL)
    elif broken:
        canvas.fill(box, Ink.BROKEN_WELL, 3)
        canvas.outline(box, Ink.BROKEN, 3)
        canvas.paragraph(box.inset(px(8)), printable(broken.args[0]), Ink.BROKEN, SMALL)
    elif resident := residency.thumbnails.get(entry):
        pictures.thumbnail(resident.gl, box.fit(*resident.gl.size))
    else:
        canvas.fill(box, Ink.BAR, 3)
    line = Rect(box.x - px(3), box.bottom + px(5), box.width + px(6), px(18))
    if index == state.selected:
        canvas.outline(grid.tile(index, state.scroll).inset(px(2)), Ink.ACCENT, 5, 2)
    canvas.text(line, entry.title, Ink.ACCENT if index == state.selected else Ink.TEXT, align=0.5)
    canvas.text(line.adjusted(y=line.y + px(17)), entry.caption, Ink.BROKEN if broken else Ink.FAINT, SMALL, align=0.5)


def _nothing(state: State, canvas: Canvas) -> None:
    if state.catalogue.entries:
        lines = "Nothing matches the filter", "Esc clears it"
    elif state.scanning:
        lines = "Scanning…", ""
    else:
        lines = "No textures here", "Drop a file or a folder on this window"
    body, px = state.screen.body, state.screen.px
    canvas.text(body.adjusted(y=body.y - px(13)), lines[0], size=20, align=0.5)
    canvas.text(body.adjusted(y=body.y + px(15)), lines[1], Ink.FAINT, align=0.5)


def _top_bar(state: State, canvas: Canvas) -> None:
    screen, catalogue = state.screen, state.catalogue
    canvas.fill(screen.top_bar, Ink.BAR)
    box = screen.filter_box
    canvas.fill(box, Ink.WELL, 4)
    canvas.outline(box, Ink.ACCENT if state.typing else Ink.LINE, 4)
    inside = box.adjusted(x=box.x + screen.px(8), width=box.width - screen.px(16))
    if state.filter or state.typing:
        width = canvas.text(inside, printable(state.filter))
        if state.typing:  # it does not blink, so that an idle window draws nothing
            canvas.fill(Rect(inside.x + width + 1, box.y + screen.px(5), screen.px(1), screen.px(16)), Ink.TEXT)
    else:
        canvas.text(inside, "Filter (Ctrl+F)", Ink.FAINT)

    total = counted(len(catalogue.entries), "texture")
    count = f"{len(catalogue.shown):,} of {total}" if state.filter else total
    rest = screen.top_bar.adjusted(x=box.right + screen.px(12), width=screen.width - box.right - screen.px(24))
    count = f"Scanning… {count}" if state.scanning else count
    canvas.text(
        rest, count if canvas.width_of(count) <= rest.width else f"{len(catalogue.shown):,}", Ink.FAINT, align=1
    )
