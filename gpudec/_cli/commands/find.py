import json
from argparse import ArgumentParser, Namespace

from gpudec._backend.backend import Backend
from gpudec._cli import options
from gpudec._cli.commands import info
from gpudec._cli.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("picture", metavar="PICTURE", help="a dump, an upscaled texture or a crop of a screenshot")
    options.add_selection(parser)
    parser.add_argument("--top", type=options.number(1, 100_000), default=10, metavar="N", help="default: 10")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._find.nearest import find_nearest
    from gpudec._pictures.reading import read_picture

    picture = read_picture(arguments.picture).rgba
    textures = options.textures_in(options.read_selection(arguments, terminal), terminal)
    with Backend(arguments.backend, arguments.device) as backend:
        matches = find_nearest(picture, textures, lambda each: each, backend, arguments.top)
    terminal.require_some(len(matches))
    terminal.end_progress()
    for distance, texture in matches:
        if arguments.json:
            print(json.dumps({**info.as_record(texture), "distance": distance}))
        else:
            print(f"{distance:.3f}  {info.as_line(texture)}")
