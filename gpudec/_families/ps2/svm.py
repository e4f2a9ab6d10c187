"""Sega's SVM: a PVMH chunk that lists names, then one PVRT chunk for each."""

from gpudec._core.errors import UnsupportedError
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._families.family import Parsed
from gpudec._families.ps2.svr import is_likely_svr, read_texture
from gpudec._families.sega.archive import TextureArchive


def _read_entry(span: Span, origin: Origin, salvage: bool, global_index: int | None) -> TextureRecord:
    return read_texture(span, origin, salvage, "svm", global_index)


SVM_ARCHIVE = TextureArchive(b"PVMH", b"PVRT", "little", _read_entry, is_likely_svr)


def read_svm(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    if span.read(0, 4) == b"GVMH":
        raise UnsupportedError("a GameCube GVM archive; only the PS2's SVM is supported")
    return SVM_ARCHIVE.read(span, origin, salvage)
