"""The PS2's textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._containers.container import Refused
from gpudec._core.signature import Signature
from gpudec._families.family import Family, FileType
from gpudec._families.ps2.alpha import auto_alpha
from gpudec._families.ps2.formats import ALIASES, FORMATS, NAME, PSMCT16, PSMCT24, PSMCT32
from gpudec._families.ps2.pcsx2 import Pcsx2
from gpudec._families.ps2.svp import is_likely_svp, read_svp
from gpudec._families.ps2.svr import is_likely_svr, read_svm_entry, read_svr
from gpudec._families.ps2.swizzles import CLUT_ORDERS, Ps2Swizzler
from gpudec._families.ps2.tim2 import LONE_HEADER, is_likely_tim2, read_tim2
from gpudec._families.sega.archive import PVMH_ARCHIVE, EntryKind
from gpudec._families.sega.chunks import INDEX_TAGS, index_chunk_size

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.ps2.codec import Ps2Codec

    return Ps2Codec()


PVMH_ARCHIVE.kinds.append(EntryKind(read_svm_entry, is_likely_svr, read_svp))

# Length, pixel format, a data format from 0x60, a u16, and two sides of up to 0x20FF.
_PVRT = Signature(b"PVRT", rb".... . [\x60-\x6d] .. .[\0-\x20] .[\0-\x20]", is_likely_svr, index_chunk_size)
_PVPL = Signature(b"PVPL", rb"..\0\0 [\x08\x09]\0", is_likely_svp)
_TIM2 = Signature(b"TIM2", rb"\x04 [\0\x01]", is_likely_tim2)

_WRITERS = f"{__package__}.writers"

PS2 = Family(
    NAME,
    "PS2",
    file_types=(
        FileType(
            "SVR",
            ".svr",
            "Sega PS2 texture",
            "texture",
            (*INDEX_TAGS, b"PVRT"),
            read_svr,
            (_PVRT,),
            writer=f"{_WRITERS}:SvrWriter",
        ),
        PVMH_ARCHIVE.file_type("SVM", "Sega PS2 texture archive", f"{_WRITERS}:write_svm"),
        FileType(
            "SVP", ".svp", "Sega PS2 palette", "palette", (b"PVPL",), read_svp, (_PVPL,), writer=f"{_WRITERS}:write_svp"
        ),
        FileType(
            "TIM2",
            ".tm2",
            "PS2 texture",
            "texture",
            (b"TIM2",),
            read_tim2,
            (_TIM2,),
            round=2,
            writer=f"{_WRITERS}:Tim2Writer",
            header=LONE_HEADER,
        ),
    ),
    formats=FORMATS,
    load_codec=_load_codec,
    auto_alpha=auto_alpha,
    emulator=Pcsx2(),
    swizzler=Ps2Swizzler(),
    aliases=ALIASES,
    palette_entries=(PSMCT32, PSMCT16, PSMCT24),
    clut_orders=CLUT_ORDERS,
    containers=[Refused("a TM2@ file, which is Tales of Destiny 2's own format and no TIM2", b"TM2@")],
)
