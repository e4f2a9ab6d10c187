"""Every frequent action has a key. This table drives both the keyboard and the help."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from gpudec._core.alpha import ALPHA_MODES
from gpudec._core.text import label
from gpudec._viewer.model import explorer_keys as raw
from gpudec._viewer.model.catalogue import ORDERS
from gpudec._viewer.model.entry import key_of
from gpudec._viewer.model.explorer_keys import on_explorer
from gpudec._viewer.model.geometry import Camera
from gpudec._viewer.model.state import Request, State

BACKGROUNDS = {"checkerboard": (0.23, 0.31), "black": (0.0, 0.0), "grey": (0.5, 0.5), "white": (1.0, 1.0)}
_LOOKING = ("t", "escape", "-", "+", "=", "f", "z", "l", "r")
_THUMBNAILS = (64, 96, 128, 192, 256)


class Binding(NamedTuple):
    where: Literal["Grid", "Texture", "Explorer", "Anywhere"]
    keys: tuple[str, ...]  # a character, or a name such as `enter` or `ctrl+s`
    label: str
    help: str
    act: Callable[[State, int], None]  # takes the key's place in `keys`


def press(state: State, key: str) -> None:
    state.notice = ""
    if state.help and key != "ctrl+q":
        state.help = False
    elif state.has_dialog and key != "ctrl+q":
        _press_in_dialog(state, key)
    elif binding := _binding_for(state, key.lower()):
        binding.act(state, binding.keys.index(key.lower()))
    state.settle()


def _press_in_dialog(state: State, key: str) -> None:
    """Enter goes ahead, and Esc backs out."""
    job = state.job
    if key not in ("enter", "escape"):
        return
    if state.asks_to_quit:
        state.asks_to_quit, state.wants_quit = False, key == "enter"
    elif state.shows_warnings or job is None:
        state.shows_warnings = False
    elif job.stage == "running" and key == "escape":
        job.stage, job.wish = "stopping", "stop"
    elif job.can_start and key == "enter":
        job.stage, job.wish = "running", "start"
    elif not job.is_writing and (key == "escape" or job.stage in ("done", "stopped")):
        state.job = None


def describe(state: State, key: str) -> str:
    """For the tooltip of a control that presses it."""
    binding = _binding_for(state, key)
    return f"{binding.help}  ({binding.label})" if binding else key_label(key)


def key_label(key: str) -> str:
    return key.title()


def _binding_for(state: State, key: str) -> Binding | None:
    """The view's own comes first. The explorer shares the keys that only change how a texture is looked at."""
    places = [state.view, "Anywhere"]
    if state.explorer and key in _LOOKING:
        places.append("Texture")
    return next((each for place in places for each in BINDINGS if each.where == place and key in each.keys), None)


def _toggle(name: str) -> Callable[[State, int], None]:
    return lambda state, _: setattr(state.look, name, not getattr(state.look, name))


def _raise_flag(name: str) -> Callable[[State, int], None]:
    return lambda state, _: setattr(state, name, True)


def _request(request: Request) -> Callable[[State, int], None]:
    return lambda state, _: state.requests.append(request)


def _save(state: State, _: int) -> None:
    state.requests.append("export" if len(state.marked) > 1 and not state.opened else "save")


def _copy_paths(state: State, _: int) -> None:
    if picked := state.picked:
        state.copy("\n".join(label(entry.source, entry.member) for entry in picked))


def _step(state: State, which: int) -> int:
    grid = state.grid
    return (-1, 1, -grid.count, grid.count, -grid.columns, grid.columns, -grid.page, grid.page)[which]


def _move(state: State, which: int) -> None:
    state.choose(state.selected + _step(state, which))


def _extend(state: State, which: int) -> None:
    state.choose_range(state.selected + _step(state, which))


def _select_all(state: State, _: int) -> None:
    state.marked = {entry.key for entry in state.catalogue.shown}


def _open(state: State, _: int) -> None:
    state.opened = True
    state.choose(state.selected)


def _close(state: State, _: int) -> None:
    state.opened = False
    state.select(state.selected)


def _start_typing(state: State, _: int) -> None:
    state.opened, state.wants_filter = False, True


def _clear(state: State, _: int) -> None:
    state.screenshot = None
    state.arrange(keeps_place=True, filter="", distances=None, only=None, edited=None)
    state.marked = set()


def _next_order(state: State, _: int) -> None:
    names, arrangement = list(ORDERS), state.catalogue.arrangement
    step = 1 if arrangement.distances is None else 0
    state.arrange(order=names[(names.index(arrangement.order) + step) % len(names)], distances=None)


def _toggle_duplicates(state: State, _: int) -> None:
    state.arrange(hides_duplicates=not state.catalogue.arrangement.hides_duplicates)


def _toggle_edited(state: State, _: int) -> None:
    state.arrange(edited=state.edited if state.catalogue.arrangement.edited is None else None)


def _resize_thumbnails(state: State, which: int) -> None:
    place = _THUMBNAILS.index(state.look.thumbnail) + (1 if which else -1)
    state.look.thumbnail = _THUMBNAILS[min(max(place, 0), len(_THUMBNAILS) - 1)]
    state.select(state.selected)


def _zoom(state: State, which: int) -> None:
    state.camera.zoom_at(state.stage.centre, state.stage, state.camera.zoom * (2 if which else 0.5))


def _fit(state: State, _: int) -> None:
    state.camera = Camera()


def _actual_size(state: State, _: int) -> None:
    if texture := state.texture:
        level = texture.layout.levels[state.level if state.look.mode == "level" else 0]
        zoom = max(level.width, level.height) / max(texture.width, texture.height)
        state.camera.zoom_at(state.stage.centre, state.stage, zoom)


def _choose_level(state: State, which: int) -> None:
    state.level += 1 if which else -1


def _mode(mode: Literal["chain", "plane"]) -> Callable[[State, int], None]:
    def switch(state: State, _: int) -> None:
        state.look.mode = "level" if state.look.mode == mode else mode
        state.camera = Camera()

    return switch


def _solo(state: State, which: int) -> None:
    state.look.channel = which


def _next_background(state: State, _: int) -> None:
    state.look.background = (state.look.background + 1) % len(BACKGROUNDS)


def _next_alpha(state: State, _: int) -> None:
    state.look.alpha = ALPHA_MODES[(ALPHA_MODES.index(state.look.alpha) + 1) % len(ALPHA_MODES)]


def _cycle_palette(state: State, which: int) -> None:
    if texture := state.texture:
        choices, place = state.palette_choices(texture)
        if len(choices) > 1:
            step = 1 if which else -1
            state.chosen_palettes[key_of(texture)] = choices[(place + step) % len(choices)]
        else:
            state.notice = (
                "No other palette fits" if texture.palette_size else f"{texture.layout.format.name} has no palette"
            )


MOVES = ("left", "right", "home", "end", "up", "down", "page_up", "page_down")
BINDINGS = (
    Binding("Grid", MOVES, "Arrows", "Select; also Home, End, PgUp, PgDn", _move),
    Binding("Grid", ("enter", "t"), "Enter", "Open; or double-click", _open),
    Binding("Grid", ("escape",), "Esc", "Clear the filter, search and selection", _clear),
    Binding("Grid", tuple(f"shift+{key}" for key in MOVES), "Shift+Arrows", "Select several; or Ctrl+click", _extend),
    Binding("Grid", ("ctrl+a",), "Ctrl+A", "Select all", _select_all),
    Binding("Grid", ("o",), "O", "The order", _next_order),
    Binding("Grid", ("d",), "D", "Hide duplicates", _toggle_duplicates),
    Binding("Grid", ("u",), "U", "Only the edited ones", _toggle_edited),
    Binding("Grid", ("i",), "I", "The tree", _toggle("tree")),
    Binding("Grid", ("-", "+", "="), "- +", "Thumbnail size", _resize_thumbnails),
    Binding("Anywhere", ("ctrl+o",), "Ctrl+O", "Open files", _request("open files")),
    Binding("Anywhere", ("ctrl+f", "/"), "Ctrl+F", "Filter by name, path, format, size", _start_typing),
    Binding("Anywhere", ("0", "1", "2", "3", "4"), "1-4, 0", "R, G, B or A alone; all", _solo),
    Binding("Anywhere", ("b",), "B", "Background", _next_background),
    Binding("Anywhere", ("a",), "A", "Alpha mode", _next_alpha),
    Binding("Anywhere", ("[", "]"), "[ ]", "Palette or bank, likeliest first", _cycle_palette),
    Binding("Anywhere", ("x",), "X", "Explore the file as raw data", _request("explore")),
    Binding("Anywhere", ("s",), "S", "Find similar; or drop a picture", _request("find similar")),
    Binding("Anywhere", ("ctrl+v",), "Ctrl+V", "Paste a screenshot, or into the filter", _request("paste")),
    Binding("Anywhere", ("w",), "W", "Edit in your paint program", _request("edit")),
    Binding("Anywhere", ("ctrl+r",), "Ctrl+R", "Revert the edit", _request("revert")),
    Binding("Anywhere", ("ctrl+z",), "Ctrl+Z", "Bring the reverted edit back", _request("bring back")),
    Binding("Anywhere", ("ctrl+m",), "Ctrl+M", "Save modded copy", _request("copy")),
    Binding("Anywhere", ("ctrl+p",), "Ctrl+P", "Make patch", _request("patch")),
    Binding("Anywhere", ("ctrl+t",), "Ctrl+T", "Make texture pack", _request("pack")),
    Binding("Anywhere", ("e",), "E", "Flip between edit and original", _toggle("edits")),
    Binding("Anywhere", ("ctrl+c",), "Ctrl+C", "Copy FILE::MEMBER", _copy_paths),
    Binding("Anywhere", ("ctrl+e",), "Ctrl+E", "Export for editing and import", _request("export")),
    Binding("Anywhere", ("ctrl+s",), "Ctrl+S", "Save as PNG", _save),
    Binding("Anywhere", ("f1", "?"), "F1, ?", "These keys", _raise_flag("help")),
    Binding("Anywhere", ("ctrl+q",), "Ctrl+Q", "Quit", lambda state, _: state.quit()),
    Binding("Texture", ("t", "escape"), "T, Esc", "Back to the grid", _close),
    Binding("Texture", MOVES[:4], "Left, Right", "Other textures; also Home, End", _move),
    Binding("Texture", ("up", "down"), "Up, Down", "Mip level", _choose_level),
    Binding("Texture", ("-", "+", "="), "- +", "Zoom; or the wheel. A drag pans", _zoom),
    Binding("Texture", ("f",), "F", "Fit", _fit),
    Binding("Texture", ("z",), "Z", "1:1", _actual_size),
    Binding("Texture", ("l",), "L", "Linear filtering", _toggle("linear")),
    Binding("Texture", ("r",), "R", "Repeat as tiles", _toggle("tiling")),
    Binding("Texture", ("m",), "M", "The whole mip chain", _mode("chain")),
    Binding("Texture", ("p",), "P", "A receding plane", _mode("plane")),
    Binding("Texture", ("v",), "V", "Tint the plane by level", _toggle("tint")),
    Binding("Texture", ("i",), "I", "The side panel", _toggle("panel")),
    Binding("Explorer", ("up", "down"), "Up, Down", "Offset, by a row", on_explorer(raw.step_row)),
    Binding("Explorer", ("page_up", "page_down"), "PgUp, PgDn", "Offset, by a picture", on_explorer(raw.step_picture)),
    Binding("Explorer", (",", "."), ", .", "Offset, by a byte", on_explorer(raw.step_byte)),
    Binding("Explorer", ("left", "right"), "Left, Right", "Width", on_explorer(raw.step_width)),
    Binding("Explorer", (";", "'"), "; '", "Height", on_explorer(raw.step_height)),
    Binding(
        "Explorer", ("ctrl+left", "ctrl+right"), "Ctrl+Left/Right", "Reshape the same bytes", on_explorer(raw.reshape)
    ),
    Binding("Explorer", ("d",), "D", "Format", on_explorer(raw.next_format)),
    Binding("Explorer", ("s",), "S", "Swizzle", on_explorer(raw.next_swizzle)),
    Binding("Explorer", ("c",), "C", "The CLUT's file; or drop one", on_explorer(raw.next_clut_file)),
    Binding("Explorer", ("[", "]"), "[ ]", "Its offset, by a CLUT", on_explorer(raw.step_clut)),
    Binding("Explorer", ("{", "}"), "{ }", "Its offset, by a byte", on_explorer(raw.step_clut_byte)),
    Binding("Explorer", ("e",), "E", "Its entries' format", on_explorer(raw.next_clut_format)),
    Binding("Explorer", ("o",), "O", "Its order", on_explorer(raw.next_clut_order)),
    Binding("Explorer", ("g",), "G", "Guess from this offset", on_explorer(raw.guess)),
    Binding("Explorer", ("n",), "N", "The next guess", on_explorer(raw.next_guess)),
    Binding("Explorer", ("ctrl+c", "y"), "Ctrl+C, Y", "Copy the command; the Python", raw.copy_command),
    Binding("Explorer", ("u",), "U", "Copy a plug-in's Surface", raw.copy_surface),
)
