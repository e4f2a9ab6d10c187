from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.report import Report
from gpudec._model.errors import Error
from gpudec._model.text import counted
from gpudec._model.texture import Texture

HELP = "decode on both backends and compare every level"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_selection(parser)


def run(arguments: Namespace, report: Report) -> None:
    from gpudec._decoder import Decoder, decode

    textures = levels = different = 0
    with Decoder("gpu", device=arguments.device) as decoder:
        report.show_progress(arguments.paths)
        items = options.selected(arguments, report, decoder._expand)
        found = (item._or_grey() for item in items if isinstance(item, Texture))
        for decoded in decoder.decode_many(found, alpha=arguments.alpha):
            texture = decoded.texture
            report.reached(texture)
            textures += 1
            for number, level in enumerate(decoded.levels):
                levels += 1
                if (wrong := level != decode(texture, level=number, alpha=arguments.alpha)).any():
                    different += 1
                    texels = counted(int(wrong.any(axis=2).sum()), "texel")
                    report.error(Error(f"the backends differ in {texels} of level {number}")._at(texture._origin))
        report.require_some(textures)
        verdict = f"{different:,} different" if different else "all identical"
        report.summary(
            f"{counted(textures, 'texture')}, {counted(levels, 'level')}: {verdict} on numpy and {decoder.device}"
        )
