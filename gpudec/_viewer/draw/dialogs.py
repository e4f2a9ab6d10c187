"""Draws the dialogs: a job's, the list of warnings, and the question before quitting."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from slimgui import imgui

from gpudec._consoles.registry import emulators
from gpudec._core.text import describe_size, printable
from gpudec._viewer.draw.canvas import SMALL, Canvas, Ink
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.jobs import TITLES, JobDialog, Report
from gpudec._viewer.model.state import State

_Window = imgui.WindowFlags
_MOST_LINES = 100  # of each kind
# Each tick box: its field, its title, and what it does.
_IMPORT_TICKS = (
    (
        "resize",
        "Allow larger textures",
        "An enlarged picture makes its texture larger (--resize). The game needs the memory",
    ),
    (
        "move_files",
        "Move files that grow",
        "To free room on the disc (--move-files). A few games cannot find them there",
    ),
    ("update_palette", "Recolour palette files", "With an indexed picture's colours (--update-palette)"),
)
_TICKS = {
    "copy": _IMPORT_TICKS,
    "patch": (*_IMPORT_TICKS, ("is_dcp", "Dreamcast DCP", "It fits every dump of the game (--patch-format dcp)")),
    "pack": (
        ("is_dds", "DDS", "It takes a quarter of the video memory, and has mips (--format dds)"),
        ("all", "Unedited pictures too", "Every picture of the export folder (--all)"),
    ),
}


def draw(state: State, canvas: Canvas, widgets: Widgets) -> None:
    if state.asks_to_quit:
        with _card("Stop, and quit?", (460, 150), state, canvas, widgets):
            widgets.paragraph("A job is still running. If you quit, it stops, and leaves nothing half written.")
            _buttons(widgets, ("Stop and quit", "enter", True), ("Keep working", "escape", True))
    elif state.shows_warnings:
        with _card("Warnings", (720, 440), state, canvas, widgets):
            _list(canvas, widgets, [(text, Ink.WARNING) for text in state.warnings])
            _buttons(widgets, ("Close", "escape", True))
            if widgets.button("Copy"):
                state.copy("\n".join(state.warnings))
            imgui.same_line()
            if widgets.button("Clear"):
                state.warnings, state.shows_warnings = {}, False
    elif state.job:
        with _card(TITLES[state.job.kind], (740, 500), state, canvas, widgets):
            _job(state, state.job, canvas, widgets)


@contextmanager
def _card(title: str, size: tuple[int, int], state: State, canvas: Canvas, widgets: Widgets) -> Iterator[None]:
    """On a shade that covers the window, and takes the mouse."""
    screen, px = state.screen, widgets.px
    width, height = (max(min(px(points), side - px(24)), 1) for points, side in zip(size, screen[:2], strict=True))
    imgui.set_next_window_pos((0, 0))
    imgui.set_next_window_size((screen.width, screen.height))
    imgui.push_style_color(imgui.Col.WINDOW_BG, int(Ink.SHADE))
    imgui.begin("dialog", flags=_Window.NO_DECORATION | _Window.NO_MOVE | _Window.NO_SAVED_SETTINGS | _Window.NO_NAV)
    imgui.pop_style_color()
    imgui.set_cursor_pos(((screen.width - width) // 2, (screen.height - height) // 2))
    imgui.push_style_color(imgui.Col.CHILD_BG, int(Ink.BAR))
    imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (px(16), px(14)))
    imgui.push_style_var(imgui.StyleVar.CHILD_ROUNDING, px(6))
    imgui.begin_child("card", (width, height), imgui.ChildFlags.BORDERS, _Window.NO_NAV)
    imgui.pop_style_var(2)
    imgui.pop_style_color()
    imgui.push_font(canvas.font, px(19))
    imgui.text(title)
    imgui.pop_font()
    imgui.spacing()
    yield
    imgui.end_child()
    imgui.end()


def _job(state: State, job: JobDialog, canvas: Canvas, widgets: Widgets) -> None:
    imgui.begin_disabled(job.stage not in ("checking", "ready"))
    _choices(state, job, canvas, widgets)
    imgui.end_disabled()
    imgui.separator()
    widgets.paragraph(job.headline(), Ink.EDITED if job.stage == "done" and not job.result.errors else Ink.TEXT)
    if job.stage in ("checking", "running", "stopping"):
        imgui.progress_bar(job.share_done, (-1, widgets.px(8)), "")
    _list(canvas, widgets, list(_lines_of(job.report, job.choices.output, is_plan=job.stage in ("checking", "ready"))))
    if job.stage not in ("done", "stopped"):  # Write stays in its place, or a double click on it would cancel
        _buttons(widgets, ("Write", "enter", job.can_start), ("Cancel", "escape", job.stage != "stopping"))
    else:
        _buttons(widgets, ("Close", "escape", True))
        if job.result.file_sets and widgets.button("Show in folder"):
            state.requests.append("show output")


def _choices(state: State, job: JobDialog, canvas: Canvas, widgets: Widgets) -> None:
    choices = job.choices
    if _path_row("Write to", choices.output, canvas, widgets):
        state.requests.append("choose output")
    if job.kind == "pack":
        if _path_row("Dumps", choices.dumps or "None. The emulator's own dumps reach more textures", canvas, widgets):
            state.requests.append("choose dumps")
        names = {emulator.title: name for name, emulator in emulators().items()}
        widgets.label("For", 76)
        if title := widgets.choice("emulator", emulators()[choices.emulator].title, list(names), "", widgets.px(120)):
            job.choose(emulator=names[title])
        imgui.same_line(spacing=widgets.px(14))
    for field, title, tip in _TICKS[job.kind]:
        if imgui.get_content_region_avail()[0] < canvas.width_of(title) + widgets.px(32):
            imgui.new_line()
        if widgets.tick(title, getattr(choices, field), tip):
            job.choose(**{field: not getattr(choices, field)})
        imgui.same_line(spacing=widgets.px(14))
    imgui.new_line()


def _path_row(name: str, path: str, canvas: Canvas, widgets: Widgets) -> bool:
    """Returns whether the user wants another."""
    widgets.label(name, 76)
    is_clicked = widgets.button(f"Choose…###{name}")
    imgui.same_line()
    imgui.text(canvas.fitted(printable(path), imgui.get_content_region_avail()[0])[0])
    return is_clicked


def _lines_of(report: Report, output: str, *, is_plan: bool) -> Iterator[tuple[str, Ink]]:
    def some(lines: Sequence[str], count: int, ink: Ink) -> Iterator[tuple[str, Ink]]:
        yield from ((line, ink) for line in lines[:_MOST_LINES])
        if count > _MOST_LINES:
            yield f"and {count - _MOST_LINES:,} more", ink

    yield from some(
        [_in_the_dialogs_words(each) for each in report.errors[:_MOST_LINES]], len(report.errors), Ink.BROKEN
    )
    yield from some(report.warnings, len(report.warnings), Ink.WARNING)
    files = []
    for paths, existing, size in report.file_sets[:_MOST_LINES]:
        notes = [f"and {len(paths) - 1:,} more with it"] * (len(paths) > 1) + [describe_size(size)] * (size > 0)
        notes += ["which replaces the one there"] * (is_plan and paths[0] in existing)
        files.append(", ".join([printable(os.path.relpath(paths[0], output)), *notes]))
    yield from some(files, len(report.file_sets), Ink.TEXT)
    yield from some(report.lines[-_MOST_LINES:], len(report.lines), Ink.FAINT)


def _in_the_dialogs_words(error: str) -> str:
    for field, title, _ in _IMPORT_TICKS:
        flag = f"--{field.replace('_', '-')}"
        error = error.replace(f"add {flag}", f'tick "{title}"').replace(flag, f'"{title}"')
    return error


def _list(canvas: Canvas, widgets: Widgets, lines: Sequence[tuple[str, Ink]]) -> None:
    """It takes the room that the buttons leave."""
    imgui.begin_child(
        "list", (0, -imgui.get_frame_height() - widgets.px(10)), imgui.ChildFlags.ALWAYS_USE_WINDOW_PADDING
    )
    imgui.push_font(canvas.font, widgets.px(SMALL))
    for text, ink in lines:
        widgets.paragraph(text, ink)
    imgui.pop_font()
    imgui.end_child()


def _buttons(widgets: Widgets, *buttons: tuple[str, str, bool]) -> None:
    """At the bottom. Each has a title, the key that it presses, and whether it can."""
    imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + imgui.get_content_region_avail()[1] - imgui.get_frame_height())
    for title, key, is_enabled in buttons:
        if widgets.button(title, is_main=key == "enter", is_enabled=is_enabled):
            widgets.pressed.append(key)
        imgui.same_line()
