"""Draws what both views have: the status bar and the list of keys."""

from slimgui import imgui

from gpudec._core.text import counted, label, printable
from gpudec._viewer.draw.canvas import SMALL, Canvas, Ink
from gpudec._viewer.draw.widgets import Widgets
from gpudec._viewer.model.geometry import Rect
from gpudec._viewer.model.keys import BACKGROUNDS, BINDINGS
from gpudec._viewer.model.state import State

_CHANNELS = ("RGBA", "red only", "green only", "blue only", "alpha only")


def status_bar(state: State, canvas: Canvas, widgets: Widgets) -> None:
    bar, px, look = state.screen.bottom_bar, state.screen.px, state.look
    canvas.fill(bar, Ink.BAR)
    canvas.fill(bar.adjusted(height=px(1)), Ink.WELL)
    canvas.fill(bar.adjusted(y=state.screen.body.y - px(1), height=px(1)), Ink.WELL)
    parts = [_CHANNELS[look.channel], f"alpha {look.alpha}", list(BACKGROUNDS)[look.background]]
    if state.catalogue.arrangement.distances is not None:
        parts.insert(0, f"like {printable(state.query_name)}")
    if state.opened:
        parts.append("trilinear" if look.mode == "plane" else "linear" if look.linear else "nearest")
    parts = [*parts, "F1: keys"] if bar.width >= px(700) else ["F1: keys"]
    inside = bar.adjusted(x=px(14), width=bar.width - px(28) - _status_buttons(state, canvas, widgets))
    used = canvas.text(inside, "  ·  ".join(parts), Ink.FAINT, SMALL, align=1)
    where = label(state.entry.path, state.entry.member) if state.entry else ""
    rest = inside.adjusted(width=inside.width - used - px(16))
    if export := state.export:
        where = f"Exporting {export.done:,} of {counted(export.total or 0, 'texture')}…"
    canvas.text(rest, printable(state.notice) or where, Ink.WARNING if state.notice else Ink.FAINT, SMALL)


def _status_buttons(state: State, canvas: Canvas, widgets: Widgets) -> float:
    """At the bar's right end. Returns their width."""
    bar, px = state.screen.bottom_bar, state.screen.px
    titles = {"Cancel the export": "Cancel the export"} if state.export else {}
    if state.warnings:
        titles["Warnings"] = counted(len(state.warnings), "warning")
    width = sum(canvas.width_of(title, SMALL) + px(22) for title in titles.values())
    if titles:
        with widgets.small_bar("status", bar.adjusted(x=bar.right - width - px(4), width=width + px(4))):
            for name, title in titles.items():
                is_clicked = widgets.button(f"{title}###{name}")
                if is_clicked and name == "Warnings":
                    state.shows_warnings = True
                elif is_clicked:
                    state.requests.append("cancel export")
                imgui.same_line()
    return width


def _key_lines(groups: list[str]) -> list[tuple[str, str]]:
    """A heading for each group, and then its keys, each with what it does."""
    lines = []
    for group in groups:
        lines.append((group.upper(), ""))
        lines += [(binding.label, binding.help) for binding in BINDINGS if binding.where == group]
    return lines


def key_list(state: State, canvas: Canvas) -> None:
    screen, px = state.screen, state.screen.px
    canvas.on_top()
    canvas.fill(Rect(0, 0, screen.width, screen.height), Ink.SHADE)
    columns: list[list[str]] = [[state.view], ["Anywhere"]]
    if screen.width < px(720):
        columns = [[state.view, "Anywhere"]]
    lines = [_key_lines(column) for column in columns]
    longest = max(map(len, lines))
    row = max(min(px(24), (screen.height - px(32)) // longest), px(SMALL))
    width, height = min(px(345) * len(lines) + px(24), screen.width), row * longest + px(28)
    card = Rect((screen.width - width) // 2, max((screen.height - height) // 2, 0), width, height)
    canvas.fill(card, Ink.BAR, 8)
    canvas.outline(card, Ink.LINE, 8)
    for number, column in enumerate(lines):
        for place, (keys, action) in enumerate(column):
            x = card.x + px(20 + 345 * number)
            line = Rect(x, card.y + px(14) + row * place, min(px(325), card.right - x - px(8)), row)
            canvas.text(line, keys, Ink.TEXT if action else Ink.ACCENT, SMALL)
            canvas.text(line.adjusted(x=x + px(100), width=line.width - px(100)), action, Ink.FAINT, SMALL)
