"""A picture that the user has dropped or pasted, and the textures that were found in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gpudec._core.arrays import Rgba
from gpudec._core.text import counted
from gpudec._find.found import CLOSE, Region
from gpudec._viewer.model.entry import Key
from gpudec._viewer.model.geometry import Point, Rect

_SMALLEST_BOX = 12  # pixels of the picture. A shorter drag is a click.


class Sighted(NamedTuple):
    key: Key
    distance: float
    region: Region


@dataclass(eq=False)
class Screenshot:
    rgba: Rgba
    matches: dict[Key, Sighted] = field(default_factory=dict)
    focus: Region | None = None  # the outline that was clicked, or the box that was dragged
    box_to_search: Region | None = None
    drag: tuple[Point, Point] | None = None  # in the picture
    progress: tuple[int, int] | None = None  # of the index
    _from_boxes: dict[Key, Sighted] = field(default_factory=dict)

    @property
    def everywhere(self) -> Region:
        return Region(0, 0, self.rgba.shape[1], self.rgba.shape[0])

    @property
    def outlines(self) -> list[Sighted]:
        """The best match of each place. Its copies lie under it."""
        outlines: list[Sighted] = []
        for match in sorted(self.matches.values(), key=lambda match: match.distance):
            if not any(_are_one_place(match.region, other.region) for other in outlines):
                outlines.append(match)
        return outlines

    def take(self, found: list[Sighted], searched: Region) -> None:
        """A box adds to what is known. The whole picture's results replace their forerunners."""
        matches = {each.key: each for each in found if each.distance <= CLOSE}
        if searched == self.everywhere:
            self.matches = matches | self._from_boxes
        else:
            self._from_boxes |= matches
            self.matches |= matches

    def keys_in_focus(self) -> set[Key] | None:
        """Those that lie mostly in it, or that it lies mostly in."""
        if not (focus := self.focus):
            return None
        if any(focus == match.region for match in self.matches.values()):
            return {key for key, match in self.matches.items() if _are_one_place(match.region, focus)}
        return {
            key
            for key, match in self.matches.items()
            if _shared_area(match.region, focus) > min(match.region.area, focus.area) / 2
        }

    def outline_at(self, point: Point) -> Sighted | None:
        """The smallest, as that may lie inside others."""
        around = [each for each in self.outlines if Rect(*each.region).holds(point)]
        return min(around, key=lambda each: each.region.area, default=None)

    def dragged_box(self) -> Region | None:
        if self.drag is None:
            return None
        (left, right), (top, bottom) = (sorted(map(round, pair)) for pair in zip(*self.drag, strict=True))
        return (
            Region(left, top, right - left, bottom - top) if min(right - left, bottom - top) >= _SMALLEST_BOX else None
        )

    def caption(self, *, is_searching: bool) -> str:
        count = len(self.matches if self.focus is None else self.keys_in_focus() or ())
        if is_searching and self.progress:
            done, total = self.progress
            return f"Indexing {done:,} of {counted(total, 'texture')}… {count:,} found so far"
        if is_searching:
            return "Searching…"
        if self.focus:
            return (
                f"{counted(count, 'texture')} here. Click beside it to see all."
                if count
                else "No texture matches this box."
            )
        if not count:
            return "No texture matches this picture. Drag a box round one thing to try again. The nearest come first."
        return f"{counted(count, 'texture')} found. Click an outline, or drag a box round what was missed."


def _are_one_place(first: Region, second: Region) -> bool:
    return _shared_area(first, second) > 0.6 * max(first.area, second.area)


def _shared_area(first: Region, second: Region) -> int:
    width = min(first.x + first.width, second.x + second.width) - max(first.x, second.x)
    height = min(first.y + first.height, second.y + second.height) - max(first.y, second.y)
    return max(width, 0) * max(height, 0)
