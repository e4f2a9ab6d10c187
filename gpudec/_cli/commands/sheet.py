from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from gpudec._backend.backend import Backend
from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._core import files, fs
from gpudec._core.describe import grey_warning
from gpudec._core.text import counted
from gpudec._core.texture import DecodedRecord, TextureRecord
from gpudec._scan.banks import BankChoice, hint_at_banks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=options.png_path,
        metavar="FILE",
        help="the first page; the next ends in -2",
    )
    parser.add_argument("--thumbnail", type=options.number(32, 256), default=128, metavar="N", help="default: 128")
    parser.add_argument("--columns", type=options.number(1, 20), default=12, metavar="N", help="default: 12")
    parser.add_argument("--rows", type=options.number(1, 20), default=8, metavar="N", help="default: 8")
    parser.add_argument("--overwrite", action="store_true", help="replace pages that exist")
    options.add_selection(parser)


def run(arguments: Namespace, terminal: Terminal) -> None:
    import numpy as np

    from gpudec._pictures import png
    from gpudec._pictures.contact_sheet import ContactSheet, page_path

    sheet = ContactSheet(arguments.thumbnail, arguments.columns, arguments.rows)
    written = kept = 0
    with Backend(arguments.backend, arguments.device) as backend:
        textures = (
            _drawable(each, terminal)
            for each in options.textures_in(options.read_selection(arguments, terminal).with_cache("off"), terminal)
        )
        decoded = _with_hint(backend.decode(textures, arguments.alpha, mips=False), arguments.palette_bank)
        for number, page in enumerate(sheet.pages(decoded), 1):
            path = page_path(arguments.output, number)
            if fs.isfile(path) and not arguments.overwrite:
                kept += 1
            else:
                files.write(path, [png.encode_rgba(np.asarray(page))])
                written += 1
    terminal.require_some(sheet.count)
    counts = f"{counted(written, 'page')} written"
    if kept:
        counts += f", {kept:,} existing kept"
    terminal.tell_summary(f"{counted(sheet.count, 'texture')}: {counts}")


def _with_hint(decoded: Iterable[DecodedRecord], choice: BankChoice) -> Iterator[DecodedRecord]:
    for each in decoded:
        hint_at_banks(each.texture, choice)
        yield each


def _drawable(texture: TextureRecord, terminal: Terminal) -> TextureRecord:
    terminal.warn(grey_warning(texture))
    return texture.or_grey()
