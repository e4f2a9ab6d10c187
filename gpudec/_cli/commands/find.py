import json
from argparse import ArgumentParser, Namespace

from gpudec._backend.backend import Backend
from gpudec._cli import options
from gpudec._cli.commands import info
from gpudec._cli.terminal import Terminal
from gpudec._find.found import Found, Region

_NEAREST_SHOWN = 3  # where there is no match


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("picture", metavar="PICTURE", help="a screenshot or a part of one, a dump or an upscale")
    options.add_selection(parser)
    parser.add_argument("--whole", action="store_true", help="take the picture for one whole texture, which is quick")
    parser.add_argument("--top", type=options.number(1, 100_000), default=10, metavar="N", help="default: 10")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._find.search import Search
    from gpudec._find.stored import StoredIndex
    from gpudec._pictures.reading import read_picture

    picture = read_picture(arguments.picture).rgba
    selection = options.read_selection(arguments, terminal)
    backend = Backend(arguments.backend, arguments.device)
    with backend, Search(picture, backend, StoredIndex([selection]), arguments.top) as search:
        search.compare_whole(options.textures_in(selection, terminal), "in files", stops_there=arguments.whole)
        terminal.end_progress()
        for done, total in search.index():
            terminal.count("indexed", done, total)
        results = search.results()
        terminal.require_some(len(results))
        terminal.end_progress()
        if arguments.json:
            for found in results:
                print(json.dumps({**info.as_record(found.texture), "distance": found.distance, "region": found.region}))
        else:
            _print_lines(results, Region(0, 0, picture.shape[1], picture.shape[0]))


def _print_lines(results: list[Found], everywhere: Region) -> None:
    """The runners-up for a whole texture are worth seeing. Those for a screenshot are noise."""
    if not results[0].is_match:
        print("No texture matches the picture. The nearest, which are probably wrong:")
        results = results[:_NEAREST_SHOWN]
    elif results[0].region != everywhere:
        results = [found for found in results if found.is_match]
    for found in results:
        x, y, width, height = found.region
        where = "" if results[0].region == everywhere else f"{f'{width}x{height} at {x},{y}':<22} "
        print(f"{found.distance:.3f}  {where}{info.as_line(found.texture)}")
