"""The one list of consoles, and what is asked of a texture's own."""

from collections.abc import Sequence

from gpudec._consoles.dreamcast.console import DREAMCAST
from gpudec._consoles.emulator import Emulator
from gpudec._consoles.gamecube.console import GAMECUBE
from gpudec._consoles.glide.console import GLIDE
from gpudec._consoles.ps2.console import PS2
from gpudec._core.alpha import Alpha
from gpudec._core.errors import SwizzleError
from gpudec._core.text import listed
from gpudec._core.texture import TextureRecord

CONSOLES = {console.name: console for console in (PS2, DREAMCAST, GAMECUBE, GLIDE)}


def emulators() -> dict[str, Emulator]:
    return {console.emulator.name: console.emulator for console in CONSOLES.values() if console.emulator}


def applied_alpha(texture: TextureRecord, alpha: Alpha) -> Alpha:
    """The mode that `auto` stands for with this texture."""
    if alpha != "auto":
        return alpha
    return CONSOLES[texture.layout.format.console].auto_alpha(texture)


def swizzle_names() -> list[str]:
    return [name for console in CONSOLES.values() if console.swizzler for name in console.swizzler.names]


def swizzles_for(texture: TextureRecord) -> tuple[str, ...]:
    swizzler = CONSOLES[texture.layout.format.console].swizzler
    return swizzler.names_for(texture.layout.format) if swizzler and texture.layout.takes_swizzle else ()


def with_swizzle(texture: TextureRecord, name: str) -> TextureRecord:
    layout, names = texture.layout, swizzles_for(texture)
    swizzler = CONSOLES[layout.format.console].swizzler
    if name == "none" and not names:
        return texture
    if not swizzler or not names:
        what = layout.format.name if layout.container == "raw" else f"a {layout.container} texture"
        raise SwizzleError(f"{what} has just one order of texels, so it takes no swizzle")
    if name not in names:
        raise SwizzleError(f"the swizzle of {layout.format.name} must be {listed(names, 'or')}, not {name!r}")
    return swizzler.apply(texture, name)


def emulator_for(texture: TextureRecord) -> Emulator | None:
    return CONSOLES[texture.layout.format.console].emulator


def emulator_search_text(texture: TextureRecord) -> str:
    emulator = emulator_for(texture)
    return emulator.search_text(texture) if emulator else ""


def emulator_search_terms(dump: str) -> list[str]:
    return [term for emulator in emulators().values() for term in emulator.search_terms(dump)]


def is_dumped_as(texture: TextureRecord, dumps: Sequence[str]) -> bool:
    emulator = emulator_for(texture)
    terms = [term for dump in dumps for term in emulator.search_terms(dump)] if emulator else []
    if not (emulator and terms):
        return False
    variants = [emulator, *map(emulator.with_setting, set(emulator.settings_in(dumps)))]
    text = "".join(variant.search_text(texture) for variant in variants)
    return any(term in text for term in terms)
