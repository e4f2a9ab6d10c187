import math
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._containers.registry import base_name
from gpudec._core import files, fs
from gpudec._core.errors import ArgumentError, Error, UnknownFormatError
from gpudec._core.origin import Origin
from gpudec._core.text import label, listed, printable
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES, file_type_of, file_types_for
from gpudec._scan.scanner import Scanner
from gpudec._scan.sources import list_folder, split_label

if TYPE_CHECKING:
    from gpudec._edit.picture import Picture

_LAST_INDEX = 0xFFFFFFFF


class _Input(NamedTuple):
    picture: "Picture"
    origin: Origin
    global_index: int | None = None


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pictures",
        nargs="+",
        action=options.Expanding,
        metavar="PICTURE",
        help="or a texture, FILE::MEMBER, or a folder",
    )
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=f"a {listed(list(_types()), 'or')}")
    parser.add_argument("--format", metavar="F", help="default: the smallest that is exact, or else the best")
    parser.add_argument("--mips", action="store_true", help="add the smaller levels")
    parser.add_argument(
        "--global-index",
        type=options.number(0, _LAST_INDEX),
        metavar="N",
        help="of the first texture (default: a texture's own, or its place)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists")


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._edit.create import Creator
    from gpudec._edit.outputs import Outputs
    from gpudec._edit.palettes import palette_bytes

    stem, suffix = os.path.splitext(arguments.output)
    if suffix.lower() not in _types():
        raise ArgumentError(f"its suffix must be {listed(list(_types()), 'or')}", arguments.output)
    output_type, texture_type = _types()[suffix.lower()]
    creator = Creator(texture_type, arguments.format, mips=arguments.mips)
    inputs = [split_label(argument)[0] for argument in arguments.pictures]
    destination = Outputs(lambda path: inputs, overwrite=arguments.overwrite)
    destination.check([arguments.output])

    terminal.begin(inputs)
    textures: list[TextureRecord] = []
    lines = []
    for number, (picture, origin, own_index) in enumerate(_read_all(arguments.pictures)):
        if number and output_type is texture_type:
            raise ArgumentError(f"a {suffix} holds one texture; choose one, or make an archive", arguments.output)
        index = (arguments.global_index or 0) + number
        if arguments.global_index is None and own_index is not None:
            index = own_index
        texture, psnr = creator.create(picture, origin, index & _LAST_INDEX)
        textures.append(texture)
        quality = "exact" if math.isinf(psnr) else f"PSNR {psnr:.1f} dB"
        lines.append(f"{label(origin.source, origin.member)}: {texture.layout.format.name}, {quality}")
        terminal.reached(origin.source, origin.rough_position, 1)
    terminal.require_some(len(textures), "picture")

    outputs = {arguments.output: textures[0].data}
    if output_type is not texture_type:
        outputs[arguments.output] = output_type.load_writer()(textures)
    elif palette := textures[0].given_palette:
        outputs[stem + file_type_of(palette).suffix] = palette_bytes(palette)
    with destination.appearing(list(outputs), [each.origin.source for each in textures]) as partials:
        for partial, data in zip(partials, outputs.values(), strict=True):
            files.write_in_place(partial, data)
    terminal.tell("\n".join([*lines, f"wrote {printable(listed(list(outputs), 'and'))}"]))


def _types() -> dict[str, tuple[FileType, FileType]]:
    """By suffix: the file's type, and that of its textures."""
    types = {}
    for each in FILE_TYPES:
        if each.writer and each.holds != "palette":
            texture_type = each if each.holds == "texture" else file_types_for(each.consoles[0], "texture")[0]
            types[each.suffix] = each, texture_type
    return types


def _read_all(arguments: list[str]) -> Iterator[_Input]:
    from gpudec._consoles.decode import decode_level
    from gpudec._edit.picture import Picture
    from gpudec._pictures.formats import PICTURE_SUFFIXES

    for argument in arguments:
        paths = [argument]
        if fs.isdir(argument):
            names = [name for name in list_folder(argument)[0] if name.lower().endswith(PICTURE_SUFFIXES)]
            paths = [os.path.join(argument, name) for name in names] or paths
        for path in paths:
            is_texture = False
            for texture in () if path.lower().endswith(PICTURE_SUFFIXES) else _read_textures(*split_label(path)):
                is_texture = True
                yield _Input(Picture(decode_level(texture, 0, "auto")), texture.origin, texture.global_index)
            if not is_texture:
                yield _Input(_read_picture(path), Origin(path, name=base_name(path)))


def _read_textures(path: str, member: str) -> Iterator[TextureRecord]:
    for item in Scanner(members=[member]).scan(path):
        if isinstance(item, Error) and not isinstance(item, UnknownFormatError):
            raise item
        if isinstance(item, TextureRecord):
            yield item


def _read_picture(argument: str) -> "Picture":
    from gpudec._pictures.reading import read_picture

    path, member = split_label(argument)
    with suppress(UnknownFormatError):
        if not member and not fs.isdir(path):
            return read_picture(path)
    raise UnknownFormatError("neither a picture that Pillow reads, nor a texture", path, member)
