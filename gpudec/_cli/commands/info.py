import json
from argparse import ArgumentParser, Namespace

from gpudec._backend.backend import check_device
from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._consoles.registry import emulators
from gpudec._core.describe import describe_item
from gpudec._core.palette import PaletteRecord
from gpudec._core.text import counted, label
from gpudec._core.texture import TextureRecord


def add_arguments(parser: ArgumentParser) -> None:
    options.add_selection(parser)
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--summary", action="store_true", help="print counts by container, format and size instead")


def run(arguments: Namespace, terminal: Terminal) -> None:
    check_device(arguments.backend, arguments.device)
    if arguments.summary:
        _summarise(arguments, terminal)
        return
    count = 0
    for item in options.items_in(options.read_selection(arguments, terminal), terminal):
        print(json.dumps(as_record(item)) if arguments.json else as_line(item))
        count += 1
    terminal.require_some(count, "texture or palette")


def _summarise(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._cli.census import Census

    census, count = Census(), 0
    terminal.begin(arguments.paths)
    for item in options.items_in(options.read_selection(arguments, terminal), terminal):
        census.add(item)
        count += 1
        terminal.reached(item.origin.source, item.origin.rough_position, isinstance(item, TextureRecord))
    terminal.end_progress()
    terminal.require_some(count, "texture or palette")
    print(
        json.dumps(census.as_json(terminal.failures, terminal.tally))
        if arguments.json
        else "\n".join(census.lines(terminal.failures, terminal.tally))
    )


def as_record(item: TextureRecord | PaletteRecord) -> dict[str, object]:
    record = describe_item(item)
    if isinstance(item, TextureRecord):
        for name, emulator in emulators().items():
            record[name], record[f"{name}_problem"] = emulator.file_names(item), emulator.problem(item)
    return record


def as_line(item: TextureRecord | PaletteRecord) -> str:
    where = label(item.origin.source, item.origin.member)
    if isinstance(item, PaletteRecord):
        return f"{'palette':<9} {item.clut.entry_count:>5} {'entries':<14} {where}"
    size = f"{item.width:>5}x{item.height:<4} {counted(item.level_count, 'level'):<9}"
    note = "  (needs a palette)" if item.needs_palette else ""
    if palette := item.given_palette:
        note = f"  (palette: {label(palette.origin.source, palette.origin.member)})"
    if item.bank_count > 1:
        note += f"  (bank {item.bank} of 0 to {item.bank_count - 1})"
    return f"{item.layout.format.name:<9} {size} {where}{note}"
