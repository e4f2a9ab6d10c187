"""The bar at the top of the grid, and the one above an opened texture."""

from slimgui import imgui

from gpudec._core.text import counted
from gpudec._viewer.draw import menus
from gpudec._viewer.draw.canvas import Canvas
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.catalogue import ORDERS
from gpudec._viewer.model.entry import Entry
from gpudec._viewer.model.state import State

_WIDE = 1000  # points, from which there is room for what the menus have too


def above_grid(state: State, canvas: Canvas, widgets: Widgets) -> None:
    catalogue, arrangement, px = state.catalogue, state.catalogue.arrangement, widgets.px
    is_wide = state.screen.width >= px(_WIDE)
    with widgets.bar("grid bar", state.screen.top_bar):
        menus.main_menus(state, canvas, widgets)
        _filter_field(state, widgets, px(240 if is_wide else 130))
        order = arrangement.order if arrangement.distances is None else "likeness"
        choices = [f"By {name}" for name in ORDERS]
        if chosen := widgets.choice("order", f"By {order}", choices, "o", px(118)):
            state.arrange(order=chosen.removeprefix("By "), distances=None)
        imgui.same_line()
        widgets.action("Hide duplicates", "d", is_on=arrangement.hides_duplicates)
        if is_wide:
            widgets.action("Find similar", "s", is_enabled=state.texture is not None)
        title = f"Export {len(state.marked):,}###Export" if len(state.marked) > 1 else "Export###Export"
        widgets.action(title, "ctrl+e", is_enabled=state.entry is not None)
        widgets.action("Edit", "w", is_enabled=state.texture is not None)
        if is_wide and (state.edited or arrangement.edited is not None):
            widgets.action("Edited only", "u", is_on=arrangement.edited is not None)

        total, shown = counted(len(catalogue.entries), "texture"), len(catalogue.shown)
        count = total if shown == len(catalogue.entries) else f"{shown:,} of {total}"
        count = counted(shown, "file") if catalogue.shows_unread else count
        activity = "Scanning… " if state.scanning else "Searching… " if state.searching else ""
        widgets.caption(activity + count, activity + f"{shown:,}")
        menus.tile_menu(state, widgets)


def _filter_field(state: State, widgets: Widgets, width: int) -> None:
    if state.wants_filter:
        state.wants_filter = False
        imgui.set_keyboard_focus_here()
    text = state.catalogue.arrangement.filter
    text_now = widgets.field("filter", text, width=width, hint="Filter", key="ctrl+f")
    state.typing = imgui.is_item_active()
    if text_now is not None:
        state.set_filter(text_now)


def above_texture(state: State, entry: Entry, canvas: Canvas, widgets: Widgets) -> None:
    texture, count = state.texture, len(state.catalogue.shown)
    with widgets.bar("texture bar", state.screen.top_bar):
        widgets.action("Back", "escape")
        menus.main_menus(state, canvas, widgets)
        widgets.stepper("texture", "", ("left", "right"), state.selected, count)
        if texture and texture.level_count > 1:
            widgets.stepper("level", f"Level {state.level}", ("up", "down"), state.level, texture.level_count)
        if texture and texture.palette_size and len(state.palette_choices(texture)[0]) > 1:
            widgets.stepper("palette", "Palette", ("[", "]"))
        widgets.action("Fit", "f")
        widgets.action("1:1", "z")
        widgets.action("Edit", "w", is_enabled=texture is not None)
        if entry.key in state.edits:
            widgets.action("Show the edit", "e", is_on=state.look.edits)
        if state.screen.width >= widgets.px(_WIDE):
            widgets.action("Chain", "m", is_on=state.look.mode == "chain")
            widgets.action("Plane", "p", is_on=state.look.mode == "plane")
            widgets.action("Export", "ctrl+e", is_enabled=texture is not None)

        parts = [entry.title, f"{state.selected + 1:,} of {count:,}"]
        if texture and state.look.mode != "plane":
            level = texture.layout.levels[state.level]
            zoom = state.camera.zoom * (texture.width / level.width if state.look.mode == "level" else 1)
            parts[1:1] = f"{level.width}x{level.height}", f"{zoom:.0%}"
        widgets.caption("  ·  ".join(parts), "  ·  ".join(parts[::2]), entry.title)
