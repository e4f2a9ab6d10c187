"""Sega's GameCube textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._core.layout import Layout
from gpudec._core.signature import Signature
from gpudec._families.family import Family, FileType
from gpudec._families.gamecube.dolphin import Dolphin
from gpudec._families.gamecube.formats import FORMATS, NAME, PALETTE_ENTRIES, tiled_level
from gpudec._families.gamecube.gvr import is_likely_gvp, is_likely_gvr, read_gvm_entry, read_gvp, read_gvr
from gpudec._families.sega.archive import EntryKind, TextureArchive
from gpudec._families.sega.chunks import INDEX_TAGS, index_chunk_size

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.gamecube.codec import GamecubeCodec

    return GamecubeCodec()


_ARCHIVE = TextureArchive(b"GV", "big", [EntryKind(read_gvm_entry, is_likely_gvr, read_gvp)])

# Length, a u16, flags, a data format up to 0x0E, and two sides of up to 0x20FF.
_GVRT = Signature(b"GVRT", rb".... .. . [\0-\x0e] [\0-\x20]. [\0-\x20].", is_likely_gvr, index_chunk_size)
_GVPL = Signature(b"GVPL", rb"..\0\0 \0[\0-\x02]", is_likely_gvp)

_WRITERS = f"{__package__}.writers"

GAMECUBE = Family(
    NAME,
    "GameCube",
    file_types=(
        FileType(
            "GVR",
            ".gvr",
            "Sega GameCube texture",
            "texture",
            (*INDEX_TAGS, b"GVRT"),
            read_gvr,
            (_GVRT,),
            round=2,
            writer=f"{_WRITERS}:GvrWriter",
        ),
        _ARCHIVE.file_type("GVM", "Sega GameCube texture archive", f"{_WRITERS}:write_gvm", round=2),
        FileType(
            "GVP",
            ".gvp",
            "Sega GameCube palette",
            "palette",
            (b"GVPL",),
            read_gvp,
            (_GVPL,),
            round=2,
            writer=f"{_WRITERS}:write_gvp",
        ),
    ),
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Dolphin(),
    raw_layout=lambda format, width, height: Layout("raw", format, (tiled_level(format, 0, width, height),)),
    palette_entries=PALETTE_ENTRIES,
)
