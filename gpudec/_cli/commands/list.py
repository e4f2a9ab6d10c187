import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._core.text import counted, label
from gpudec._scan.listing.files import FileList, ListedFile
from gpudec._scan.selection import Selection


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--unread", action="store_true", help="just the files that gave no texture, largest first")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    options.add_no_search(parser)


def run(arguments: Namespace, terminal: Terminal) -> None:
    ledger = FileList()
    selection = Selection(arguments.paths, search=not arguments.no_search, cache="off" if arguments.no_cache else "on")
    scan = selection.everything(ledger)
    files: Iterable[ListedFile] = ledger.during((found.item for found in scan), terminal.error)
    if arguments.unread:
        files = sorted((file for file in files if file.is_unread), key=lambda file: -file.note.size)
    for file in files:
        print(json.dumps(_as_record(file)) if arguments.json else _as_line(file))


def _as_record(file: ListedFile) -> dict[str, object]:
    note = file.note
    place = {"source": note.origin.source, "member": note.origin.member}
    return {**place, "size": note.size, "kind": note.kind, "texture_count": file.texture_count, "media": note.media}


def _as_line(file: ListedFile) -> str:
    note = file.note
    textures = counted(file.texture_count, "texture") if file.texture_count else ""
    return f"{note.size:>13,}  {note.media or note.kind or 'unknown':<9} {textures:<15} {label(*note.key)}"
