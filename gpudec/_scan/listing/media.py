"""Sound, films and programs, by their marks. Most of a disc is those, and nobody need look for textures there."""

import re
import struct
from typing import Literal, TypeAlias

from gpudec._core.errors import Error
from gpudec._core.span import Span

Media: TypeAlias = Literal["sound", "film", "program"]

_MARKS: dict[Media, bytes] = {
    "sound": (
        rb"RIF[FX]....WAVE | VAG[pi] | SShd | OggS | fLaC | ID3[\2-\4] | MThd | FORM....AIF[FC] | IECSsreV"
        rb"| [H\xc8][C\xc3][A\xc1]\0 | AFS2 | AIXF | STRM\0 | R(?:STM|SAR|WAR|WAV|SEQ|BNK)\xfe\xff"
    ),
    "film": rb"\0\0\x01[\xba\xb3] | THP\0 | BIK[b-k] | KB2[a-n] | CRID | HVQM4 | ipum | RIFF....AVI | ....ftyp",
    "program": rb"\x7fELF | MZ[\x90\x80P]\0 | XBEH",
}
_DOL = struct.Struct(">I68xI148xI")  # the first code section's offset and address, and the entry point
_MAIN_MEMORY = range(0x80000000, 0x81800000)


def media_of(span: Span) -> Media | None:
    try:
        head = span.read(0, _DOL.size)
        if _is_adx(span, head):
            return "sound"
    except Error:  # the search reports it
        return None
    if _is_dol(head):
        return "program"
    return next((name for name, mark in _MARKS.items() if re.match(mark, head, re.VERBOSE | re.DOTALL)), None)


def _is_adx(span: Span, head: bytes) -> bool:
    """Or AHX. Its header states where it ends, in a copyright."""
    header_size = int.from_bytes(head[2:4], "big")
    return head.startswith(b"\x80\0") and header_size >= 2 and span.read(header_size - 2, 6) == b"(c)CRI"


def _is_dol(head: bytes) -> bool:
    """A GameCube program has no magic."""
    if len(head) < _DOL.size:
        return False
    offset, address, entry = _DOL.unpack(head)
    return offset == 0x100 and address in _MAIN_MEMORY and entry in _MAIN_MEMORY
