"""Draws an opened texture."""

from gpudec._consoles.decode import texture_indices
from gpudec._consoles.registry import applied_alpha
from gpudec._core.errors import Error
from gpudec._core.text import printable
from gpudec._core.texture import TextureRecord
from gpudec._viewer.draw import side_panel, texel_grid, toolbars
from gpudec._viewer.draw.canvas import SMALL, Canvas, Ink
from gpudec._viewer.draw.pictures import LEVEL_TINTS, Pictures
from gpudec._viewer.draw.residency import Residency
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.entry import Entry
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.state import State


def draw(
    state: State, entry: Entry, canvas: Canvas, widgets: Widgets, pictures: Pictures, residency: Residency
) -> None:
    texture, resident, px = residency.selected_texture, residency.opened, state.screen.px
    lit_index = None
    if texture and state.look.panel and state.screen.panel.width:
        lit_index = side_panel.draw(state, canvas, texture, entry.path, widgets.places)
    with canvas.clipped(state.stage):
        if isinstance(entry.item, Error):
            canvas.paragraph(state.stage.inset(px(24)), printable(entry.item.args[0]), Ink.BROKEN, 17)
        elif texture and resident and resident.entry is entry:
            if state.look.mode == "plane":
                pictures.plane(resident.gl, texture.level_count)
                if state.look.tint:
                    _tint_legend(state, canvas, texture)
            else:
                for level, rect in state.placed_levels():
                    pictures.level(resident.gl, level, rect)
                    if lit_index is not None:
                        pictures.highlight(texture_indices(texture, level), lit_index, rect)
                marks(state, canvas, texture)
            notes(state, canvas, _notes_on(state, entry, texture))
    toolbars.above_texture(state, entry, canvas, widgets)


def marks(state: State, canvas: Canvas, texture: TextureRecord) -> None:
    """Outlines of the levels, their numbers, and the texel under the cursor."""
    px, hovered = state.screen.px, state.texel_under_cursor()
    for number, rect in state.placed_levels():
        level, in_chain = texture.layout.levels[number], state.look.mode == "chain"
        if not state.is_tiling:
            canvas.outline(rect.inset(-px(1)), Ink.ACCENT if in_chain and number == state.level else Ink.LINE)
        if in_chain:
            caption = f"{number}: {level.width}x{level.height}"
            caption_box = Rect(rect.x, rect.bottom + px(4), max(rect.width, px(18)), px(16))
            canvas.text(
                caption_box,
                caption if canvas.width_of(caption, SMALL) <= caption_box.width else str(number),
                Ink.FAINT,
                SMALL,
            )
        texel_grid.draw(state, canvas, texture, number, rect)
        width, height = rect.width / level.width, rect.height / level.height
        if hovered and hovered[0] == number and width >= px(6):
            texel = Rect(rect.x + hovered[1] * width, rect.y + hovered[2] * height, width, height)
            canvas.outline(texel.inset(-px(1)), Ink.TEXT)


def _tint_legend(state: State, canvas: Canvas, texture: TextureRecord) -> None:
    px = state.screen.px
    for number in range(texture.level_count):
        chip = Rect(
            state.stage.right - px(12 + 28 * (texture.level_count - number)), state.stage.y + px(12), px(24), px(22)
        )
        tint = LEVEL_TINTS[number % len(LEVEL_TINTS)]
        canvas.fill(chip, int.from_bytes(bytes(round(255 * part) for part in (*tint, 1)), "little"), 3)
        canvas.text(chip, str(number), Ink.WELL, SMALL, align=0.5)


def _notes_on(state: State, entry: Entry, texture: TextureRecord) -> list[str]:
    notes = []
    if isinstance(edit := state.edits.get(entry.key), Error):
        notes.append(f"Its edit cannot be stored: {printable(edit.args[0])}")
    elif edit and state.look.edits and (size := state.resized.get(entry.key)):
        notes.append(f"Your {size[0]}x{size[1]} picture: for a texture pack, or a larger texture. E shows the original")
    elif edit and state.look.edits:
        notes.append("Your edit, as it would be stored. E shows the original")
    elif edit:
        notes.append("The original. E shows your edit")
    if state.look.alpha == "auto" and applied_alpha(texture, "auto") == "opaque":
        notes.append("Shown opaque: its alpha is 0 everywhere. A changes the mode")
    if state.texture and state.texture.needs_palette and not state.palette_of(state.texture):
        notes.append("Shown in grey: its palette is external. [ and ] try those found")
    if texture.missing:
        notes.append("Salvaged: the file is short, so the picture may be wrong")
    return notes


def notes(state: State, canvas: Canvas, lines: list[str]) -> None:
    px = state.screen.px
    for number, note in enumerate(lines):
        width = min(canvas.width_of(note, SMALL) + px(20), state.stage.width - px(16))
        chip = Rect(px(8), state.stage.y + px(4 + 26 * number), width, px(22))
        canvas.fill(chip, Ink.WARNING, 4)
        canvas.text(chip, note, Ink.WELL, SMALL, align=0.5)
