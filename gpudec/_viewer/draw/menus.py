"""The menus: File, View, Mod, and the one on a tile."""

from slimgui import imgui

from gpudec._core.alpha import ALPHA_MODES
from gpudec._viewer.draw.canvas import Canvas
from gpudec._viewer.draw.first_screen import recent_label
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.keys import BACKGROUNDS
from gpudec._viewer.model.state import State

_CHANNELS = ("All channels", "Red", "Green", "Blue", "Alpha")


def main_menus(state: State, canvas: Canvas, widgets: Widgets) -> None:
    _file_menu(state, canvas, widgets)
    view_menu(state, widgets)
    _mod_menu(state, widgets)


def _file_menu(state: State, canvas: Canvas, widgets: Widgets) -> None:
    if not widgets.opens_menu("File", "Open, export, copy and search"):
        return
    widgets.menu_action("Open files…", "ctrl+o")
    widgets.menu_request("Open a folder…", "open folder")
    if state.recent and widgets.opens_submenu("Recent"):
        for number, path in enumerate(state.recent):
            if imgui.menu_item(f"{recent_label(path, canvas, widgets.px(420))}###recent {number}")[0]:
                state.to_open.append(path)
            widgets.note(f"recent {number}")
        imgui.end_menu()
    widgets.menu_request("Load a plug-in…", "load plug-in")
    widgets.menu_action("Paste a screenshot", "ctrl+v")
    imgui.separator()
    _texture_actions(state, widgets)
    imgui.separator()
    widgets.label("Export to", 66)
    if (folder := widgets.field("export folder", state.export_folder, width=widgets.px(170))) is not None:
        state.export_folder = folder
    imgui.new_line()
    widgets.menu_request("Choose the export folder…", "choose export folder")
    imgui.separator()
    widgets.menu_action("Keys", "f1")
    widgets.menu_action("Quit", "ctrl+q")
    imgui.end_popup()


def _mod_menu(state: State, widgets: Widgets) -> None:
    if not widgets.opens_menu("Mod", "Edit textures, and put the edits into the game"):
        return
    _edit_actions(state, widgets)
    if state.view == "Grid":
        widgets.menu_action("Only the edited ones", "u", is_on=state.catalogue.arrangement.edited is not None)
    imgui.separator()
    widgets.menu_action("Save modded copy…", "ctrl+m")
    widgets.menu_action("Make patch…", "ctrl+p")
    widgets.menu_action("Make texture pack…", "ctrl+t")
    imgui.separator()
    widgets.menu_request("Choose your paint program…", "choose paint program")
    imgui.end_popup()


def _edit_actions(state: State, widgets: Widgets) -> None:
    is_texture = state.texture is not None and not state.explorer
    is_one = is_texture and (state.opened or len(state.marked) <= 1)
    widgets.menu_action("Edit in your paint program", "w", is_enabled=is_texture)
    widgets.menu_request("Replace with a picture…", "replace", is_enabled=is_one)
    widgets.menu_request("Show in folder", "show in folder", is_enabled=is_texture)
    widgets.menu_action("Revert", "ctrl+r", is_enabled=is_texture)
    widgets.menu_action("Bring the reverted edit back", "ctrl+z", is_enabled=is_texture)


def tile_menu(state: State, widgets: Widgets) -> None:
    if state.wants_menu:
        state.wants_menu = False
        imgui.open_popup("tile")
    if imgui.begin_popup("tile"):
        _texture_actions(state, widgets)
        imgui.separator()
        _edit_actions(state, widgets)
        imgui.end_popup()


def _texture_actions(state: State, widgets: Widgets) -> None:
    is_texture, count = state.texture is not None, len(state.marked)
    if not state.opened:
        widgets.menu_action("Open", "enter", is_enabled=state.entry is not None)
    widgets.menu_action("Find similar", "s", is_enabled=is_texture)
    widgets.menu_action(f"Export {count:,} for editing" if count > 1 else "Export for editing", "ctrl+e")
    if count <= 1:
        widgets.menu_action("Save as PNG", "ctrl+s", is_enabled=is_texture)
        widgets.menu_request("Save as PNG to…", "save as", is_enabled=is_texture)
    widgets.menu_action("Copy paths" if count > 1 else "Copy path", "ctrl+c")
    widgets.menu_action("Explore as raw data", "x")
    if not state.opened:
        widgets.menu_action("Select all", "ctrl+a")
        widgets.menu_action("Clear the filter and selection", "escape")


def view_menu(state: State, widgets: Widgets) -> None:
    look = state.look
    if not widgets.opens_menu("View", "How textures are shown"):
        return
    if state.view == "Grid":
        widgets.menu_action("Larger thumbnails", "+")
        widgets.menu_action("Smaller thumbnails", "-")
        widgets.menu_action("Tree", "i", is_on=look.tree)
    else:
        widgets.menu_action("Zoom in", "+")
        widgets.menu_action("Zoom out", "-")
        widgets.menu_action("Linear filtering", "l", is_on=look.linear)
        widgets.menu_action("Repeat as tiles", "r", is_on=look.tiling)
    if state.view == "Texture":
        widgets.menu_action("The whole mip chain", "m", is_on=look.mode == "chain")
        widgets.menu_action("A receding plane", "p", is_on=look.mode == "plane")
        widgets.menu_action("Tint the plane by level", "v", is_on=look.tint)
        widgets.menu_action("Side panel", "i", is_on=look.panel)
    if not state.explorer:
        widgets.menu_action("Edits in place of originals", "e", is_on=look.edits)
    imgui.separator()
    if widgets.opens_submenu("Channels"):
        for number, title in enumerate(_CHANNELS):
            widgets.menu_action(title, str(number), is_on=look.channel == number)
        imgui.end_menu()
    if widgets.opens_submenu("Background"):
        for number, name in enumerate(BACKGROUNDS):
            if widgets.menu_choice(name.title(), "b", is_on=look.background == number):
                look.background = number
        imgui.end_menu()
    if widgets.opens_submenu("Alpha mode"):
        for mode in ALPHA_MODES:
            if widgets.menu_choice(mode.title(), "a", is_on=look.alpha == mode):
                look.alpha = mode
        imgui.end_menu()
    imgui.end_popup()
