"""One file a format: bytes in, descriptions out, and no work on pixels."""

from collections.abc import Callable
from typing import TypeAlias

from gpudec._formats import glide, svm, svp, svr
from gpudec._formats.parsed import Parsed
from gpudec._formats.span import Span
from gpudec._model.origin import Origin

ItemReader: TypeAlias = Callable[[Span, Origin, bool], Parsed]

# Formats that yield textures or palettes, by their first four bytes. Once one matches, a failure is damage.
ITEM_READERS: dict[bytes, ItemReader] = {
    b"GBIX": svr.read,
    b"GCIX": svr.read,
    b"PVRT": svr.read,
    b"GVRT": svr.read,
    b"PVMH": svm.read,
    b"GVMH": svm.refuse_gamecube,
    b"PVPL": svp.read,
    b"3df ": glide.read,
    b"3DF ": glide.read,
}
