"""What the raw explorer's keys do."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from gpudec._files.raw import entry_formats_by_name, formats_by_name
from gpudec._viewer.model.explorer import Explorer
from gpudec._viewer.model.state import State

_Choice = TypeVar("_Choice")
_GS_MODES = ("psmt4", "psmt8", "psmct16", "psmct24", "psmct32")
_GS_ENTRIES = _GS_MODES[2:]


def on_explorer(act: Callable[[Explorer, int], None]) -> Callable[[State, int], None]:
    """`act` gets -1 for the first of two keys, and else 1."""

    def press(state: State, which: int) -> None:
        if state.explorer:
            act(state.explorer, 1 if which else -1)

    return press


def step_width(explorer: Explorer, sign: int) -> None:
    explorer.change(width=(explorer.layout.width // 8 + sign) * 8)


def step_height(explorer: Explorer, sign: int) -> None:
    explorer.change(height=(explorer.layout.height // 8 + sign) * 8)


def reshape(explorer: Explorer, sign: int) -> None:
    width, height, *_ = explorer.layout
    explorer.change(width=int(width * 2**sign), height=int(height / 2**sign))


def step_byte(explorer: Explorer, sign: int) -> None:
    explorer.change(offset=explorer.layout.offset + sign)


def step_row(explorer: Explorer, sign: int) -> None:
    explorer.change(offset=explorer.layout.offset + sign * explorer.row_size)


def step_picture(explorer: Explorer, sign: int) -> None:
    explorer.change(offset=explorer.layout.offset + sign * len(explorer.texture.data))


def next_format(explorer: Explorer, _: int) -> None:
    name = explorer.layout.format
    explorer.change(format=_after(name, _GS_MODES if name in _GS_MODES else list(formats_by_name())))


def next_swizzle(explorer: Explorer, _: int) -> None:
    explorer.change(swizzle=_after(explorer.layout.swizzle, explorer.swizzles))


def next_clut_file(explorer: Explorer, _: int) -> None:
    """Grey, the file itself, and then the others."""
    files = [None, *explorer.clut_files]
    if not explorer.uses_clut:
        explorer.change_clut(file=None)
    elif explorer.clut.file == files[-1]:
        explorer.drop_clut()
    else:
        explorer.change_clut(file=_after(explorer.clut.file, files))


def step_clut(explorer: Explorer, sign: int) -> None:
    explorer.change_clut(offset=explorer.clut.offset + sign * explorer.clut_size)


def step_clut_byte(explorer: Explorer, sign: int) -> None:
    explorer.change_clut(offset=explorer.clut.offset + sign)


def next_clut_format(explorer: Explorer, _: int) -> None:
    name = explorer.clut.format
    explorer.change_clut(format=_after(name, _GS_ENTRIES if name in _GS_ENTRIES else list(entry_formats_by_name())))


def next_clut_order(explorer: Explorer, _: int) -> None:
    explorer.change_clut(order=_after(explorer.clut.order, explorer.clut_orders))


def guess(explorer: Explorer, _: int) -> None:
    explorer.guess()


def next_guess(explorer: Explorer, _: int) -> None:
    if explorer.guesses:
        explorer.take_guess(_after(explorer.layout, explorer.guesses))


def copy_command(state: State, which: int) -> None:
    if state.explorer:
        state.copy(state.explorer.python() if which else state.explorer.command())


def copy_surface(state: State, _: int) -> None:
    if explorer := state.explorer:
        state.copy(explorer.surface())
        if explorer.uses_clut and explorer.clut.file and explorer.palette_size:
            state.notice = "Copied without the CLUT, as a Surface can have none from another file"


def _after(present: _Choice, choices: Sequence[_Choice]) -> _Choice:
    return choices[(choices.index(present) + 1) % len(choices)] if present in choices else choices[0]
