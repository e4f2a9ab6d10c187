"""The one list of file types. The search, the Pillow plugin, `--help` and the messages are derived from it."""

import re

from gpudec._consoles.registry import CONSOLES
from gpudec._containers.registry import register_container
from gpudec._core.palette import PaletteRecord
from gpudec._core.span import Span
from gpudec._core.text import listed
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.glide import GLIDE_3DF
from gpudec._files.nintendo.brres import BRRES
from gpudec._files.nintendo.bti import BTI
from gpudec._files.nintendo.j3d import BDL, BMD, BMT
from gpudec._files.nintendo.tpl import TPL
from gpudec._files.renderware.dictionary import TXD
from gpudec._files.sega.archive import GVM, PVM, SVM
from gpudec._files.sega.gvr import GVP, GVR
from gpudec._files.sega.pvp import PVP
from gpudec._files.sega.pvz import PVR
from gpudec._files.sega.svp import SVP
from gpudec._files.sega.svr import SVR
from gpudec._files.tim2 import CL2, TIM2

FILE_TYPES: list[FileType] = []
FILE_TYPES_BY_MAGIC: dict[bytes, list[FileType]] = {}


def register(*file_types: FileType) -> None:
    FILE_TYPES.extend(file_types)
    for file_type in file_types:
        for magic in file_type.magics:
            FILE_TYPES_BY_MAGIC.setdefault(magic, []).append(file_type)
        if file_type.wrapper:
            register_container(file_type.wrapper)


register(SVR, SVM, SVP, TIM2, CL2, PVR, PVM, PVP, GVR, GVM, GVP, GLIDE_3DF)
register(TXD, TPL, BTI, BMD, BDL, BMT, BRRES)


def file_types_with_magic(head: bytes) -> list[FileType]:
    return [each for each in FILE_TYPES_BY_MAGIC.get(head[:4], ()) if re.match(each.head, head, re.VERBOSE | re.DOTALL)]


def file_types_without_magic(file_name: str, span: Span) -> list[FileType]:
    """Those that a whole file or member is named as, or can only be."""
    return [
        each
        for each in FILE_TYPES
        if not each.magics and (file_name.lower().endswith(each.suffix) or (each.fills and each.fills(span)))
    ]


def palette_types() -> list[FileType]:
    return [file_type for file_type in FILE_TYPES if file_type.holds == "palette"]


def file_types_for(console: str, holds: str) -> list[FileType]:
    return [each for each in FILE_TYPES if console in each.consoles and each.holds == holds]


def file_type_of(item: TextureRecord | PaletteRecord) -> FileType:
    """Of the file that it would be on its own."""
    if isinstance(item, PaletteRecord):
        types, container = file_types_for(item.clut.entry.console, "palette"), item.container
    else:
        console, container = item.layout.format.console, item.layout.container
        types = file_types_for(console, "texture") + [
            each for each in file_types_for(console, "textures") if each.standalone
        ]
    return next((each for each in types if each.container == container), types[0])


def palette_type_for(texture_type: FileType) -> FileType | None:
    """The one that such textures usually come with."""
    return CL2 if texture_type is TIM2 else next(iter(file_types_for(texture_type.consoles[0], "palette")), None)


def as_palette_file(palette: PaletteRecord) -> bytes:
    """One of several in a TIM2 gets a file's header."""
    file_type, data = file_type_of(palette), (palette.header or b"") + palette.data
    return file_type.header + data if palette.header and not data.startswith(file_type.magics) else data


def describe_file_types() -> str:
    """Such as "GameCube (GVR, GVM, GVP) and 3dfx Glide (.3df)"."""
    parts = []
    for console in CONSOLES.values():
        names = ", ".join(each.name for each in FILE_TYPES if console.name in each.consoles)
        parts.append(f"{console.title} ({names})")
    return listed(parts, "and")
