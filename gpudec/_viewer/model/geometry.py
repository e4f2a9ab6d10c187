"""Where things are on screen. Everything is in framebuffer pixels, from the top left."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def adjusted(self, **sides: float) -> "Rect":
        """The same, but for these of x, y, width and height."""
        return self._replace(**sides)

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    def inset(self, margin: float) -> "Rect":
        return Rect(self.x + margin, self.y + margin, max(self.width - 2 * margin, 0), max(self.height - 2 * margin, 0))

    def fit(self, width: float, height: float) -> "Rect":
        """The largest rectangle of that shape in the middle of this one, on whole pixels."""
        zoom = min(self.width / width, self.height / height)
        width, height = max(round(width * zoom), 1), max(round(height * zoom), 1)
        return Rect(self.x + (self.width - width) // 2, self.y + (self.height - height) // 2, width, height)


class Screen(NamedTuple):
    width: int
    height: int
    scale: float = 1.0  # 2 on a typical HiDPI display

    def px(self, points: float) -> int:
        return round(points * self.scale)

    @property
    def top_bar(self) -> Rect:
        return Rect(0, 0, self.width, self.px(40))

    @property
    def bottom_bar(self) -> Rect:
        return Rect(0, self.height - self.px(28), self.width, self.px(28))

    @property
    def body(self) -> Rect:
        return Rect(0, self.px(40), self.width, max(self.height - self.px(40) - self.px(28), 1))

    @property
    def panel(self) -> Rect:
        """Without width in a window too narrow for it."""
        width = self.px(280) if self.width >= self.px(560) else 0
        return self.body.adjusted(x=self.width - width, width=width)


class Grid:
    """Only arithmetic, so that 50,000 tiles cost no more than 50."""

    def __init__(self, screen: Screen, area: Rect, thumbnail: int, count: int) -> None:
        self.area = area
        self.count = count
        self.padding = screen.px(8)
        self.track = self.area.adjusted(x=self.area.right - screen.px(14), width=screen.px(14))
        usable = self.area.width - self.track.width - self.padding
        self._label = screen.px(38)
        largest_side = min(usable, self.area.height - self._label) - 2 * self.padding
        self.side = max(min(screen.px(thumbnail), int(largest_side)), 8)
        self.columns = max(int(usable // (self.side + 2 * self.padding)), 1)
        self._cell_width = max(usable / self.columns, 1)
        self.row_height = self.side + 2 * self.padding + self._label
        self.page = max(int(self.area.height // self.row_height), 1) * self.columns
        self.most_scroll = max(
            math.ceil(count / self.columns) * self.row_height + 2 * self.padding - self.area.height, 0
        )

    def tile(self, index: int, scroll: float) -> Rect:
        row, column = divmod(index, self.columns)
        width = self.side + 2 * self.padding
        x = self.area.x + self.padding + column * self._cell_width + (self._cell_width - width) / 2
        return Rect(
            round(x), round(self.area.y + self.padding + row * self.row_height - scroll), width, self.row_height
        )

    def thumbnail(self, index: int, scroll: float) -> Rect:
        tile = self.tile(index, scroll)
        return Rect(tile.x + self.padding, tile.y + self.padding, self.side, self.side)

    def tick_box(self, index: int, scroll: float) -> Rect:
        box = self.thumbnail(index, scroll)
        return Rect(box.x + self.padding // 2, box.y + self.padding // 2, self.padding * 2, self.padding * 2)

    def visible(self, scroll: float) -> range:
        first = max(int((scroll - self.padding) // self.row_height), 0)
        last = math.ceil((scroll - self.padding + self.area.height) / self.row_height)
        return range(min(first * self.columns, self.count), min(last * self.columns, self.count))

    def at(self, point: Point, scroll: float) -> int | None:
        if not self.area.holds(point):
            return None
        return next((index for index in self.visible(scroll) if self.tile(index, scroll).holds(point)), None)

    def revealing(self, index: int, scroll: float) -> float:
        """The nearest scroll position that shows the whole tile."""
        top = index // self.columns * self.row_height
        return min(max(scroll, top + self.row_height + 2 * self.padding - self.area.height), top)

    def handle(self, scroll: float) -> Rect:
        height = max(self.track.height**2 / (self.track.height + self.most_scroll), self.track.width * 2)
        return self.track.adjusted(
            y=self.track.y + (self.track.height - height) * scroll / max(self.most_scroll, 1), height=height
        )


@dataclass
class Camera:
    """Maps texels of level 0 to pixels."""

    zoom: float = 1.0
    centre: Point = (0.0, 0.0)
    fitting: bool = True  # follow the content and the window, until the user moves

    def fit(self, content: Rect, area: Rect) -> None:
        zoom = max(min(area.width / content.width, area.height / content.height), 1 / 256)
        self.zoom = math.floor(zoom) if zoom >= 3 else zoom  # whole pixels keep texels even
        self.centre = content.centre

    def to_screen(self, content: Rect, area: Rect) -> Rect:
        x, y = self._origin(area)
        return Rect(
            x + content.x * self.zoom, y + content.y * self.zoom, content.width * self.zoom, content.height * self.zoom
        )

    def zoom_at(self, point: Point, area: Rect, zoom: float) -> None:
        """What is under `point` stays there."""
        zoom = min(max(zoom, 1 / 256), 512)
        shift = 1 / self.zoom - 1 / zoom
        self.centre = (
            self.centre[0] + (point[0] - area.centre[0]) * shift,
            self.centre[1] + (point[1] - area.centre[1]) * shift,
        )
        self.zoom, self.fitting = zoom, False

    def pan(self, dx: float, dy: float) -> None:
        self.centre = self.centre[0] - dx / self.zoom, self.centre[1] - dy / self.zoom
        self.fitting = False

    def _origin(self, area: Rect) -> Point:
        return round(area.centre[0] - self.centre[0] * self.zoom), round(area.centre[1] - self.centre[1] * self.zoom)
