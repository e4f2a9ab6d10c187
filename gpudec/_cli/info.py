import json
from argparse import ArgumentParser, Namespace

from gpudec import _pcsx2
from gpudec._backend import Backend
from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._model import describe
from gpudec._model.palette import Palette
from gpudec._model.text import counted, label
from gpudec._model.texture import Texture

HELP = "list textures and palettes"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_selection(parser)
    parser.add_argument("--json", action="store_true", help="print JSON Lines")


def run(arguments: Namespace, report: Report) -> None:
    count = 0
    with Backend(arguments.backend, arguments.device) as backend:
        for item in options.selected(arguments, report, backend.expand):
            print(json.dumps(_record(item)) if arguments.json else _line(item))
            count += 1
    report.require_some(count, "texture or palette")


def _record(item: Texture | Palette) -> dict[str, object]:
    if isinstance(item, Palette):
        return {"kind": "palette", **describe.palette(item)}
    return {
        "kind": "texture",
        **describe.texture(item),
        "pcsx2": _pcsx2.names(item),
        "pcsx2_problem": _pcsx2.problem(item),
    }


def _line(item: Texture | Palette) -> str:
    where = label(item.source, item.member)
    if isinstance(item, Palette):
        return f"{'palette':<9} {len(item):>5} {'entries':<14} {where}"
    size = f"{item.width:>5}x{item.height:<4} {counted(item.level_count, 'level'):<9}"
    note = "  (needs a palette)" if item.needs_palette else ""
    if palette := item._given_palette:
        note = f"  (palette: {label(palette.source, palette.member)})"
    return f"{item.format:<9} {size} {where}{note}"
