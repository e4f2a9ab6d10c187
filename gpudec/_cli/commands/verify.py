from argparse import ArgumentParser, Namespace

from gpudec._backend.backend import Backend
from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._core.errors import Error, located
from gpudec._core.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    options.add_selection(parser)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._consoles.decode import decode_level

    textures = levels = different = 0
    with Backend("gpu", arguments.device) as backend:
        found = (
            texture.or_grey()
            for texture in options.textures_in(options.read_selection(arguments, terminal).with_cache("off"), terminal)
        )
        for texture, shader_levels, _ in backend.decode(found, arguments.alpha, mips=True):
            textures += 1
            levels += len(shader_levels)
            for number, level in enumerate(shader_levels):
                is_wrong = level != decode_level(texture, number, arguments.alpha)
                if is_wrong.any():
                    different += 1
                    texels = counted(int(is_wrong.any(axis=2).sum()), "texel")
                    terminal.error(located(Error(f"the backends differ in {texels} of level {number}"), texture.origin))
    terminal.require_some(textures)
    if not textures:
        return
    counts = f"{counted(textures, 'texture')}, {counted(levels, 'level')}"
    verdict = f"{different:,} different" if terminal.failures else "all identical"
    unread = f"; {terminal.failures - different:,} more could not be read" if terminal.failures > different else ""
    terminal.tell_summary(f"{counts}: {verdict} on numpy and {backend.decoder_in_use}{unread}")
