"""Sega's Dreamcast textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._containers.container import Refused
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._families.dreamcast.flycast import Flycast
from gpudec._families.dreamcast.formats import FORMATS, NAME, PALETTE_ENTRIES
from gpudec._families.dreamcast.pvp import is_likely_pvp, read_pvp
from gpudec._families.dreamcast.pvr import is_likely_pvr, read_pvm_entry, read_pvr
from gpudec._families.dreamcast.pvz import Pvz, pvr_lead_in
from gpudec._families.dreamcast.raw import Twiddler, raw_layout
from gpudec._families.family import Family, FileType
from gpudec._families.sega.archive import PVMH_ARCHIVE, EntryKind
from gpudec._families.sega.chunks import INDEX_TAGS

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.dreamcast.codec import DreamcastCodec

    return DreamcastCodec()


class _PowerVrSdk(Refused):
    def recognises(self, head: bytes, span: Span) -> bool:
        """Its older header starts with its own size."""
        return super().recognises(head, span) or (head.startswith(b"\x34\0\0\0") and span.read(44, 4) == b"PVR!")


_UNRELATED = "a texture of Imagination's PowerVR SDK, which shares only its suffix with the Dreamcast's PVR"

PVMH_ARCHIVE.kinds.append(EntryKind(read_pvm_entry, is_likely_pvr, read_pvp))

# Length, pixel format, a data format up to 0x12, a u16, and two sides of up to 0x20FF.
_PVRT = Signature(b"PVRT", rb".... . [\x01-\x12] .. .[\0-\x20] .[\0-\x20]", is_likely_pvr, pvr_lead_in)
_PVPL = Signature(b"PVPL", rb"..\0\0 [\0\x01\x02\x06]\0", is_likely_pvp)

_WRITERS = f"{__package__}.writers"

DREAMCAST = Family(
    NAME,
    "Dreamcast",
    file_types=(
        FileType(
            "PVR",
            ".pvr",
            "Sega Dreamcast texture",
            "texture",
            (*INDEX_TAGS, b"PVRT"),
            read_pvr,
            (_PVRT,),
            round=2,
            writer=f"{_WRITERS}:PvrWriter",
        ),
        PVMH_ARCHIVE.file_type("PVM", "Sega Dreamcast texture archive", f"{_WRITERS}:write_pvm", round=2),
        FileType(
            "PVP",
            ".pvp",
            "Sega Dreamcast palette",
            "palette",
            (b"PVPL",),
            read_pvp,
            (_PVPL,),
            round=2,
            writer=f"{_WRITERS}:write_pvp",
        ),
    ),
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Flycast(),
    swizzler=Twiddler(),
    raw_layout=raw_layout,
    palette_entries=tuple(PALETTE_ENTRIES.values()),
    containers=[Pvz(), _PowerVrSdk(_UNRELATED, b"PVR\x03", b"\x03RVP")],
)
