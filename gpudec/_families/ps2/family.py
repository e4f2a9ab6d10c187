"""Sega's PS2 textures, as the rest of gpudec sees them."""

from typing import TYPE_CHECKING

from gpudec._core.signature import Signature
from gpudec._families.family import Family, FileType
from gpudec._families.ps2.formats import FORMATS, NAME
from gpudec._families.ps2.pcsx2 import Pcsx2
from gpudec._families.ps2.svm import SVM_ARCHIVE, read_svm
from gpudec._families.ps2.svp import is_likely_svp, read_svp
from gpudec._families.ps2.svr import is_likely_svr, read_svr
from gpudec._families.sega.chunks import INDEX_TAGS, index_chunk_size

if TYPE_CHECKING:
    from gpudec._families.codec import Codec


def _load_codec() -> "Codec":
    from gpudec._families.ps2.codec import Ps2Codec

    return Ps2Codec()


# Length, pixel format, a data format from 0x60, a u16, and two sides of up to 0x20FF.
_PVRT = Signature(b"PVRT", rb".... . [\x60-\x6d] .. .[\0-\x20] .[\0-\x20]", is_likely_svr, index_chunk_size)
_PVMH = Signature(b"PVMH", rb"..[\0-\x3f]\0", SVM_ARCHIVE.is_likely)
_PVPL = Signature(b"PVPL", rb"..\0\0 [\x08\x09]\0", is_likely_svp)

PS2 = Family(
    NAME,
    "Sega PS2",
    file_types=(
        FileType("SVR", ".svr", "Sega PS2 texture", "texture", (*INDEX_TAGS, b"PVRT", b"GVRT"), read_svr, (_PVRT,)),
        FileType("SVM", ".svm", "Sega PS2 texture archive", "textures", (b"PVMH", b"GVMH"), read_svm, (_PVMH,)),
        FileType("SVP", ".svp", "Sega PS2 palette", "palette", (b"PVPL",), read_svp, (_PVPL,)),
    ),
    formats=FORMATS,
    load_codec=_load_codec,
    emulator=Pcsx2(),
)
