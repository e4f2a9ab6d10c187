"""The mouse."""

import math

from gpudec._viewer.model.geometry import Point
from gpudec._viewer.model.state import State

_DOUBLE_CLICK = 0.4  # seconds


class Pointer:
    def __init__(self, state: State) -> None:
        self._state = state
        self._dragging = False
        self._last_click: tuple[int | None, float] = (None, -math.inf)

    def move(self, point: Point) -> None:
        state = self._state
        before, state.cursor = state.cursor or point, point
        if state.screenshot and state.screenshot.drag:
            state.screenshot.drag = state.screenshot.drag[0], self._in_screenshot(point)
        elif self._dragging and state.opened:
            state.camera.pan(point[0] - before[0], point[1] - before[1])
        elif self._dragging:
            self._move_handle(point[1] - before[1])

    def leave(self) -> None:
        if not self._dragging:
            self._state.cursor = None

    def press(self, time: float, *, ctrl: bool = False, shift: bool = False) -> None:
        state = self._state
        if state.help or state.cursor is None:
            state.help = False
        elif state.opened:
            self._dragging = state.stage.holds(state.cursor)
        elif state.screenshot and state.screenshot_area.holds(state.cursor):
            state.screenshot.drag = (self._in_screenshot(state.cursor),) * 2
        else:
            self._press_in_grid(state.cursor, time, ctrl, shift)

    def press_for_menu(self) -> None:
        """On a tile of the selection, the menu is for all of that."""
        state, scroll = self._state, self._state.scroll
        index = state.grid.at(state.cursor, scroll) if state.cursor and not state.opened else None
        if index is not None:
            if state.catalogue.shown[index].key in state.marked:
                state.select(index)
            else:
                state.choose(index)
            state.scroll, state.wants_menu = scroll, True

    def release(self) -> None:
        self._dragging = False
        state, screenshot = self._state, self._state.screenshot
        if not (screenshot and screenshot.drag):
            return
        box, outline = screenshot.dragged_box(), screenshot.outline_at(screenshot.drag[0])
        screenshot.drag, screenshot.box_to_search = None, box
        is_new_outline = outline and outline.region != screenshot.focus
        state.focus_on(box or (outline.region if outline and is_new_outline else None))

    def wheel(self, notches: float) -> None:
        state = self._state
        if state.opened:
            point = state.cursor if state.cursor and state.stage.holds(state.cursor) else state.stage.centre
            state.camera.zoom_at(point, state.stage, state.camera.zoom * 2 ** (notches / 3))
        else:
            state.scroll -= notches * state.grid.row_height / 2
        state.settle()

    def _press_in_grid(self, point: Point, time: float, ctrl: bool, shift: bool) -> None:
        state, grid, scroll = self._state, self._state.grid, self._state.scroll
        if grid.track.holds(point):
            self._dragging = True
            if not (handle := grid.handle(scroll)).holds(point):
                self._move_handle(point[1] - handle.centre[1])
        elif (index := grid.at(point, scroll)) is not None:
            is_second = self._last_click[0] == index and time - self._last_click[1] < _DOUBLE_CLICK
            self._last_click = index, time
            if shift:
                state.choose_range(index)
            elif ctrl or (grid.tick_box(index, scroll).inset(-state.screen.px(3)).holds(point) and not is_second):
                state.choose_too(index)
            else:
                state.choose(index)
                state.opened = is_second
            state.scroll = scroll  # or the second click could land on another tile
        else:
            state.marked = set()
        state.settle()

    def _in_screenshot(self, point: Point) -> Point:
        """The nearest point of it."""
        assert self._state.screenshot is not None
        place, (_, _, width, height) = self._state.screenshot_place, self._state.screenshot.everywhere
        across, down = (point[0] - place.x) / place.width, (point[1] - place.y) / place.height
        return min(max(across, 0), 1) * width, min(max(down, 0), 1) * height

    def _move_handle(self, distance: float) -> None:
        state, grid = self._state, self._state.grid
        state.scroll += distance * grid.most_scroll / max(grid.track.height - grid.handle(0).height, 1)
        state.settle()
