"""The folders, discs and packs that hold the catalogue's entries."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gpudec._viewer.model.entry import Entry


@dataclass(slots=True)
class Node:
    name: str
    path: str  # as an entry's `folder`
    is_folder: bool = True
    count: int = 0
    children: dict[str, "Node"] = field(default_factory=dict)

    def listed_children(self) -> list["Node"]:
        """Not the wrappers of a single texture, of which a disc may have thousands."""
        return [child for child in self.children.values() if child.is_folder or child.count > 1]


class Row(NamedTuple):
    node: Node
    depth: int
    is_open: bool | None  # None if there is nothing to open


class Tree:
    def __init__(self, name: str, prefix: str = "") -> None:
        """`prefix` stands in front of its entries' folders. With one, it starts closed."""
        self._name, self._prefix = name, prefix
        self._chosen_open: dict[str, bool] = {}
        self.clear()

    def clear(self) -> None:
        self._root = Node(self._name, self._prefix)
        self._rows: list[Row] | None = None

    def add(self, entries: Iterable[Entry]) -> None:
        for (folder, depth_on_disk), count in Counter((each.folder, each.path.count("/")) for each in entries).items():
            node = self._root
            node.count += count
            for depth, name in enumerate(folder.removeprefix(self._prefix).split("/")[:-1]):
                if name not in node.children:
                    node.children[name] = Node(name, f"{node.path}{name}/", depth < depth_on_disk)
                node = node.children[name]
                node.count += count
            self._rows = None

    def set_open(self, node: Node, is_open: bool) -> None:
        self._chosen_open[node.path], self._rows = is_open, None

    @property
    def rows(self) -> list[Row]:
        if self._rows is None and self._prefix:
            self._rows = list(self._rows_of([self._root], starts_open=False)) if self._root.count else []
        elif self._rows is None:
            self._rows = [Row(self._root, 0, None), *self._rows_of(self._root.listed_children(), starts_open=True)]
        return self._rows

    def _rows_of(self, top_nodes: list[Node], *, starts_open: bool) -> Iterator[Row]:
        """An only child starts open."""
        pending = [(node, 0, starts_open and len(top_nodes) == 1) for node in reversed(top_nodes)]
        while pending:
            node, depth, is_alone = pending.pop()
            children = node.listed_children()
            is_open = self._chosen_open.get(node.path, is_alone) if children else None
            yield Row(node, depth, is_open)
            if is_open:
                pending += [(child, depth + 1, len(children) == 1) for child in reversed(children)]
