"""The one list of families. The search, the Pillow plugin, `--help` and the messages are derived from it."""

from gpudec._core.alpha import Alpha
from gpudec._core.text import listed
from gpudec._core.texture import TextureRecord
from gpudec._families.family import Emulator, Family, FileType
from gpudec._families.glide.family import GLIDE
from gpudec._families.ps2.family import PS2

FAMILIES: dict[str, Family] = {}
FILE_TYPES_BY_MAGIC: dict[bytes, list[FileType]] = {}


def register(family: Family) -> None:
    FAMILIES[family.name] = family
    for file_type in family.file_types:
        for magic in file_type.magics:
            FILE_TYPES_BY_MAGIC.setdefault(magic, []).append(file_type)


register(PS2)
register(GLIDE)


def file_types() -> list[FileType]:
    return [file_type for family in FAMILIES.values() for file_type in family.file_types]


def palette_types() -> list[FileType]:
    return [file_type for file_type in file_types() if file_type.holds == "palette"]


def emulators() -> dict[str, Emulator]:
    return {family.emulator.name: family.emulator for family in FAMILIES.values() if family.emulator}


def describe_families() -> str:
    """Such as "Sega PS2 (SVR, SVM, SVP) and 3dfx Glide (.3df)"."""
    parts = []
    for family in FAMILIES.values():
        names = ", ".join(file_type.name for file_type in family.file_types)
        parts.append(f"{family.title} ({names})")
    return listed(parts, "and")


def applied_alpha(texture: TextureRecord, alpha: Alpha) -> Alpha:
    """The mode that `auto` stands for with this texture."""
    if alpha != "auto":
        return alpha
    return FAMILIES[texture.layout.format.family].auto_alpha(texture)


def emulator_search_text(texture: TextureRecord) -> str:
    return "".join(emulator.search_text(texture) for emulator in emulators().values())


def emulator_search_terms(dump_name: str) -> list[str]:
    return [term for emulator in emulators().values() for term in emulator.search_terms(dump_name)]
