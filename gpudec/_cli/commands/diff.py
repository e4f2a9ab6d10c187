import json
from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from gpudec._backend.backend import check_device
from gpudec._cli import options
from gpudec._cli.terminal import FAILED, Terminal
from gpudec._core import fs
from gpudec._core.describe import describe_item
from gpudec._core.errors import Error, MissingFileError
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import label
from gpudec._core.texture import TextureRecord, source_and_member
from gpudec._scan.selection import Selection
from gpudec._scan.sources import split_label

_CHANGES = ("changed", "added", "removed")


class _Found(NamedTuple):
    item: TextureRecord | PaletteRecord  # a texture is without its bytes
    content: str | bytes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a disc, pack or folder")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    options.add_narrowing(parser)
    options.add_backend(parser)


def run(arguments: Namespace, terminal: Terminal) -> int:
    for path, _ in map(split_label, (arguments.old, arguments.new)):
        if not fs.exists(path):
            raise MissingFileError("there is no such file or folder", path)
    terminal.begin([arguments.old, arguments.new])
    by_file = fs.isdir(arguments.old) or fs.isdir(arguments.new)
    check_device(arguments.backend, arguments.device)
    old, new = (_read(path, by_file, arguments, terminal) for path in (arguments.old, arguments.new))
    terminal.end_progress()
    terminal.require_some(len(old) + len(new))

    counts = dict.fromkeys(_CHANGES, 0)
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if before and after and before.content == after.content:
            continue
        change = "removed" if after is None else "added" if before is None else "changed"
        counts[change] += 1
        item = (after or old[key]).item
        where = label(*source_and_member(item))
        print(json.dumps({"change": change, **describe_item(item)}) if arguments.json else f"{change:<8} {where}")
    if not arguments.json:
        parts = [f"{count:,} {change}" for change, count in counts.items()]
        parts.append(f"{len(old | new) - sum(counts.values()):,} the same")
        terminal.tell(", ".join([*parts, *([f"{terminal.failures:,} failed"] if terminal.failures else [])]))
    return FAILED if any(counts.values()) else 0


def _read(argument: str, by_file: bool, arguments: Namespace, terminal: Terminal) -> dict[tuple[str, str], _Found]:
    """By place below the argument. A palette counts only if no texture has it, as otherwise those change with it."""
    selection = Selection([argument], tuple(arguments.only), search=not arguments.no_search, filter=arguments.filter)
    found, paired, outer = {}, set(), split_label(argument)[1]
    for item, path, is_wanted in selection.everything():
        if not is_wanted:
            continue
        if isinstance(item, Error):
            terminal.error(item)
            continue
        key = path if by_file else "", item.origin.member.removeprefix(outer).lstrip("/")
        if isinstance(item, PaletteRecord):
            found[key] = _Found(item, item.clut.entry.name.encode() + item.data)
            continue
        found[key] = _Found(item.with_data(b""), item.content_hash())
        terminal.reached(item.origin.source, item.origin.rough_position, 1)
        if item.given_palette:
            paired.add(source_and_member(item.given_palette))
    return {key: each for key, each in found.items() if source_and_member(each.item) not in paired}
