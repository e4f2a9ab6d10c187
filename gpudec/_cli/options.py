"""The options that commands share."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from gpudec._backend.names import BACKENDS
from gpudec._cli.terminal import Terminal
from gpudec._consoles.registry import swizzle_names
from gpudec._core import fs
from gpudec._core.alpha import ALPHA_MODES
from gpudec._core.describe import salvage_warning
from gpudec._core.errors import Error
from gpudec._core.palette import PaletteRecord
from gpudec._core.texture import TextureRecord
from gpudec._files.sega.gvr import PALETTE_FORMATS
from gpudec._scan.banks import LAST_BANK, BankChoice
from gpudec._scan.selection import Selection, select
from gpudec._scan.sources import split_label

_Settings = TypeVar("_Settings")


def add_backend(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, default="auto", help="gpu never falls back (default: auto)")
    parser.add_argument("--device", help="a number, or part of a name, from `gpudec doctor`")


def add_alpha(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--alpha",
        choices=ALPHA_MODES,
        default="auto",
        help="how alpha is read; raw keeps the PS2's 0x80 (default: auto)",
    )


def add_swizzle(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--swizzle", choices=swizzle_names(), default="none", help="of TIM2 pictures, whose headers cannot tell"
    )


def add_palette_choices(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--palette-bank", type=_bank, metavar="N|all", help="of a palette file's banks or a TIM2's CLUTs (default: 0)"
    )
    add_palette_format(parser)


def add_palette_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--palette-format",
        type=str.lower,
        choices=PALETTE_FORMATS,
        help="of GVPs of type 0 or 2, which games differ on",
    )


class Expanding(Action):
    """Windows' shells leave `*` and `?` to the program."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        setattr(namespace, self.dest, [path for value in values for path in _expanded(value)])


def _expanded(argument: str) -> list[str]:
    if not ("*" in argument or "?" in argument) or fs.exists(split_label(argument)[0]):
        return [argument]
    from glob import glob

    pattern, separator, member = argument.partition("::")
    return [path + separator + member for path in sorted(glob(pattern.replace("[", "[[]")))] or [argument]


def add_narrowing(parser: ArgumentParser) -> None:
    add_only(parser)
    parser.add_argument("--filter", default="", metavar="WORDS", help="each must be in the name, path, format or size")
    add_no_search(parser)


def add_only(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="just the names, folders or archives that match"
    )


def add_no_search(parser: ArgumentParser) -> None:
    parser.add_argument("--no-search", action="store_true", help="do not look for signatures in unknown data")


def add_paths(parser: ArgumentParser, *, needs_a_path: bool = True) -> None:
    parser.add_argument(
        "paths",
        nargs="+" if needs_a_path else "*",
        action=Expanding,
        metavar="PATH",
        help="a texture, archive, disc image or folder; or FILE::MEMBER",
    )


def add_selection(parser: ArgumentParser, *, needs_a_path: bool = True) -> None:
    add_paths(parser, needs_a_path=needs_a_path)
    add_narrowing(parser)
    parser.add_argument(
        "--palette",
        metavar="FILE",
        help="FILE, FILE::MEMBER, a folder or a pack, for textures whose palette is external",
    )
    add_palette_choices(parser)
    parser.add_argument("--salvage", action="store_true", help="decode what is there of a truncated texture")
    add_swizzle(parser)
    add_alpha(parser)
    add_backend(parser)


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", type=number(1, 256), metavar="N", help="workers (default: one a core)")


def add_sources(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--source", action="append", default=[], metavar="PATH", help="a source, or its folder, that has been renamed"
    )


def add_patching(parser: ArgumentParser, *, has_external_palettes: bool = False) -> None:
    palette = parser.add_mutually_exclusive_group()
    palette.add_argument("--keep-palette", action="store_true", help="match to the present palette; make no new one")
    if has_external_palettes:
        palette.add_argument(
            "--update-palette", action="store_true", help="recolour a palette file, or one of a TIM2's CLUTs"
        )
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists")


def add_resize(parser: ArgumentParser) -> None:
    parser.add_argument("--resize", action="store_true", help="give a texture the size of its picture")


def add_move_files(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--move-files", action="store_true", help="move a disc's file that outgrows its place to free room there"
    )


def number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"expected a number from {least} to {most}")
        return int(text)

    return parse


def _bank(text: str) -> BankChoice:
    if text.lower() == "all":
        return "all"
    if not text.isdecimal() or int(text) > LAST_BANK:
        raise ArgumentTypeError(f"expected all, or a number from 0 to {LAST_BANK}")
    return int(text)


def png_path(text: str) -> str:
    if not text.lower().endswith(".png"):
        raise ArgumentTypeError("must end in .png")
    return text


def read_selection(arguments: Namespace, terminal: Terminal) -> Selection:
    names = "only", "filter", "no_search", "palette", "palette_bank", "palette_format", "salvage", "swizzle"
    flags = {name: getattr(arguments, name) for name in names}
    return select(arguments.paths, terminal.warn, **flags, no_cache=arguments.no_cache)


def read_settings(kind: type[_Settings], arguments: Namespace) -> _Settings:
    """A job's settings have the names of its flags."""
    return kind(**{name: getattr(arguments, name) for name in kind.__annotations__})


def items_in(selection: Selection, terminal: Terminal) -> Iterator[TextureRecord | PaletteRecord]:
    """Errors are reported. A texture comes once for each palette and bank that was asked for."""
    for item, _, is_wanted in selection.everything(terminal.tally):
        if not is_wanted:
            continue
        if isinstance(item, Error):
            terminal.error(item)
        elif isinstance(item, PaletteRecord):
            yield item
        else:
            terminal.warn(salvage_warning(item))
            try:
                yield from (variant.texture for variant in selection.variants(item))
            except Error as error:
                terminal.error(error)


def textures_in(selection: Selection, terminal: Terminal) -> Iterator[TextureRecord]:
    """With progress."""
    terminal.begin(selection.paths)
    for item in items_in(selection, terminal):
        if isinstance(item, TextureRecord):
            terminal.reached(item.origin.source, item.origin.rough_position, 1)
            yield item
