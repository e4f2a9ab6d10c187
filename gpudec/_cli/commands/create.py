import math
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._containers.registry import base_name, compressed_as_named, without_compression_suffix
from gpudec._core import files, fs
from gpudec._core.errors import ArgumentError, Error, UnknownFormatError
from gpudec._core.origin import Origin
from gpudec._core.text import label, listed, printable
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.registry import FILE_TYPES, as_palette_file, file_type_of, file_types_for, palette_type_for
from gpudec._scan.scanner import Scanner
from gpudec._scan.single import load_palette
from gpudec._scan.sources import list_folder, split_label

if TYPE_CHECKING:
    from gpudec._edit.create import Created, Creator
    from gpudec._edit.picture import Picture

_LAST_INDEX = 0xFFFFFFFF


class _Input(NamedTuple):
    source: "Picture | TextureRecord"
    origin: Origin


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pictures",
        nargs="+",
        action=options.Expanding,
        metavar="PICTURE",
        help="or a texture, FILE::MEMBER, or a folder",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help=f"a {listed(list(_types()), 'or')}; add .prs or .gz to compress it",
    )
    parser.add_argument("--format", metavar="F", help="default: the smallest that is exact, or else the best")
    parser.add_argument("--mips", action="store_true", help="add the smaller levels")
    parser.add_argument(
        "--global-index",
        type=options.number(0, _LAST_INDEX),
        metavar="N",
        help="of the first texture (default: a texture's own, or its place)",
    )
    parser.add_argument("--palette", metavar="FILE", help="that all of them share; it is made if it does not exist")
    options.add_palette_format(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists")


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._edit.create import Creator
    from gpudec._edit.outputs import Outputs

    plain_name = without_compression_suffix(arguments.output)
    suffix = os.path.splitext(plain_name)[1]
    if suffix.lower() not in _types():
        raise ArgumentError(
            f"its suffix must be {listed(list(_types()), 'or')}, which .prs or .gz may follow", arguments.output
        )
    output_type, texture_type = _types()[suffix.lower()]
    creator = Creator(texture_type, arguments.format, mips=arguments.mips)
    paths = [split_label(argument)[0] for argument in arguments.pictures]
    outputs = Outputs(lambda path: paths, overwrite=arguments.overwrite)
    outputs.check([arguments.output])

    terminal.begin(paths)
    inputs: Iterable[_Input] = _read_all(arguments.pictures, arguments.palette_format)
    new_palette: dict[str, bytes] = {}
    if arguments.palette:
        inputs = list(inputs)
        new_palette = _share_palette(creator, texture_type, inputs, arguments)
    textures: list[TextureRecord] = []
    lines = []
    for number, each in enumerate(inputs):
        if number and output_type is texture_type:
            raise ArgumentError(f"a {suffix} holds one texture; choose one, or make an archive", arguments.output)
        created = _create(creator, each, number, arguments.global_index)
        textures.append(created.texture.without_given_palette() if arguments.palette else created.texture)
        lines.append(_summary(created))
        terminal.reached(created.texture.origin.source, created.texture.origin.rough_position, 1)
    terminal.require_some(len(textures), "picture")

    contents = _as_files(textures, output_type, plain_name)
    contents = {arguments.output: compressed_as_named(contents.pop(plain_name), arguments.output), **contents}
    being_read = [each.origin.source for each in textures]
    outputs.check(list(contents), being_read)
    for together in filter(None, (new_palette, contents)):
        with outputs.appearing(list(together), being_read) as partials:
            for partial, data in zip(partials, together.values(), strict=True):
                files.write_in_place(partial, data)
    terminal.tell("\n".join([*lines, f"wrote {printable(listed([*contents, *new_palette], 'and'))}"]))


def _share_palette(
    creator: "Creator", texture_type: FileType, inputs: Sequence[_Input], arguments: Namespace
) -> dict[str, bytes]:
    """Returns the file to write, if there is none yet."""
    from gpudec._consoles.decode import decode_level
    from gpudec._edit.picture import Picture

    palette_type, (path, member) = palette_type_for(texture_type), split_label(arguments.palette)
    if palette_type is None:
        raise ArgumentError(f"--palette: a {texture_type.name} always holds its own palette")
    if fs.exists(path) or member:
        creator.share(load_palette(path, member).read_as(arguments.palette_format))
        return {}
    if not path.lower().endswith(palette_type.suffix):
        raise ArgumentError(f"there is no such file, and a new palette's suffix must be {palette_type.suffix}", path)
    sources = [each.source for each in inputs]
    pictures = [each if isinstance(each, Picture) else Picture(decode_level(each, 0, "auto")) for each in sources]
    palette = creator.new_palette(pictures, palette_type)
    creator.share(palette)
    return {path: as_palette_file(palette)}


def _create(creator: "Creator", each: _Input, number: int, first_index: int | None) -> "Created":
    index = ((first_index or 0) + number) & _LAST_INDEX
    if not isinstance(each.source, TextureRecord):
        return creator.create(each.source, each.origin, index)
    own_index = each.source.global_index
    return creator.convert(each.source, own_index if first_index is None and own_index is not None else index)


def _summary(created: "Created") -> str:
    texture, psnr, is_copy = created
    quality = "exact, copied" if is_copy else "exact" if math.isinf(psnr) else f"PSNR {psnr:.1f} dB"
    return f"{label(texture.origin.source, texture.origin.member)}: {texture.layout.format.name}, {quality}"


def _as_files(textures: list[TextureRecord], output_type: FileType, output: str) -> dict[str, bytes]:
    if output_type.holds == "textures":
        return {output: output_type.load_writer()(textures)}
    contents, palette = {output: textures[0].data}, textures[0].given_palette
    if palette:
        contents[os.path.splitext(output)[0] + file_type_of(palette).suffix] = as_palette_file(palette)
    return contents


def _types() -> dict[str, tuple[FileType, FileType]]:
    """By suffix: the file's type, and that of its textures."""
    types = {}
    for each in FILE_TYPES:
        if each.writer and each.holds != "palette":
            texture_type = each if each.holds == "texture" else file_types_for(each.consoles[0], "texture")[0]
            types[each.suffix] = each, texture_type
    return types


def _read_all(arguments: list[str], palette_format: str | None) -> Iterator[_Input]:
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
                yield _Input(texture.with_palette_read_as(palette_format), texture.origin)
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
