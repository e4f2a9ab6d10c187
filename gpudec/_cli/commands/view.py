import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._core.errors import Error


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--screenshot", type=options.png_path, metavar="FILE", help="draw the view into a PNG, with no display"
    )
    parser.add_argument("--size", type=_size, metavar="WxH", help="default: the last window's, or 1280x800")
    parser.add_argument(
        "--scale", type=options.number(1, 4), default=1, metavar="N", help="of a screenshot; 2 is HiDPI"
    )
    parser.add_argument("-o", "--output", metavar="DIR", help="where to export to (default: as last time)")
    options.add_selection(parser, needs_a_path=False)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._viewer.viewer import USUAL_SIZE, Options

    selection = options.read_selection(arguments, terminal)
    size = arguments.size or USUAL_SIZE
    chosen = Options(selection, size, arguments.alpha, arguments.backend, arguments.output, arguments.scale)
    if not arguments.screenshot:
        from gpudec._viewer.window import show

        show(chosen._replace(home=arguments.home, warnings=terminal.warnings), has_size=bool(arguments.size))
        return

    from gpudec._core import files
    from gpudec._pictures import png
    from gpudec._viewer.headless import Headless

    with Headless(chosen, arguments.device) as headless:
        files.write(arguments.screenshot, [png.encode_rgba(headless.picture(), "small")])
        entries, warnings = headless.viewer.state.catalogue.entries, headless.viewer.state.warnings
    for warning in warnings:
        terminal.warn(warning)
    for entry in entries:
        if isinstance(entry.item, Error):
            terminal.error(entry.item)
    if selection.paths:
        terminal.require_some(len(entries))


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text, re.IGNORECASE)
    if not match or not all(0 < int(side) <= 8192 for side in match.groups()):
        raise ArgumentTypeError("expected WIDTHxHEIGHT, each from 1 to 8192")
    return int(match[1]), int(match[2])
