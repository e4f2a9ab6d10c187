"""Draws the tree beside the grid. Only the rows in sight are made."""

from slimgui import imgui

from gpudec._core.text import printable
from gpudec._viewer.draw.canvas import Canvas, Ink
from gpudec._viewer.draw.widgets import Widgets, plain
from gpudec._viewer.model.state import State
from gpudec._viewer.model.tree import Row

_Flags = imgui.TreeNodeFlags
_ROW_FLAGS = _Flags.NO_TREE_PUSH_ON_OPEN | _Flags.OPEN_ON_ARROW | _Flags.SPAN_FULL_WIDTH | _Flags.FRAME_PADDING
_INDENT = 12  # points


def draw(state: State, canvas: Canvas, widgets: Widgets) -> None:
    rows = state.catalogue.rows
    with widgets.panel("tree", state.tree_area):
        left, top = imgui.get_cursor_pos()
        height = imgui.get_frame_height()
        first = max(int((imgui.get_scroll_y() - top) // height), 0)
        for number in range(first, min(first + int(state.tree_area.height // height) + 2, len(rows))):
            imgui.set_cursor_pos((left - widgets.px(8 - _INDENT * rows[number].depth), top + number * height))
            _row(state, canvas, widgets, rows[number])
        imgui.set_cursor_pos((left, top + len(rows) * height))
        imgui.dummy((0, 0))


def _row(state: State, canvas: Canvas, widgets: Widgets, row: Row) -> None:
    node, flags = row.node, _ROW_FLAGS
    if row.is_open is None:
        flags |= _Flags.LEAF
    if node.path == state.catalogue.arrangement.folder:
        flags |= _Flags.SELECTED
    count = f"{node.count:,}"
    count_width = canvas.width_of(count)
    name, _ = canvas.fitted(printable(node.name), imgui.get_content_region_avail()[0] - count_width - widgets.px(38))
    imgui.set_next_item_open(bool(row.is_open))
    is_open = imgui.tree_node(ascii(node.path), plain(name), flags)
    if imgui.is_item_toggled_open():
        state.catalogue.set_open(node, is_open)
    elif imgui.is_item_clicked():
        state.catalogue.set_open(node, True)
        state.arrange(folder=node.path)
    place = widgets.note(f"tree: {node.path}", "" if name == node.name else printable(node.name))
    corner = place.right - count_width - widgets.px(6), place.y + widgets.px(5)
    imgui.get_window_draw_list().add_text(corner, Ink.FAINT, count)
