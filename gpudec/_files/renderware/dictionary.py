"""A TXD: a count, and a chunk for each texture. Those start with the name of their platform."""

import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from gpudec._consoles.gamecube.formats import NAME as GAMECUBE
from gpudec._consoles.ps2.formats import NAME as PS2
from gpudec._core.errors import CorruptError, Error, NotReadError, located, located_in_item, truncated
from gpudec._core.limits import MAX_EXPANDED
from gpudec._core.names import member_steps
from gpudec._core.origin import Origin, join_member
from gpudec._core.signature import Signature
from gpudec._core.span import Span
from gpudec._core.text import counted
from gpudec._core.texture import Item, TextureRecord
from gpudec._files.file_type import FileType, Parsed, Standalone
from gpudec._files.renderware import gamecube, ps2
from gpudec._files.renderware.chunks import DICTIONARY, EXTENSION, HEADER, STRUCT, TEXTURE, Chunk

_FRONT = struct.Struct("<III III HH")  # its own header, that of a struct, and in that a count and a device
_MAGIC = DICTIONARY.to_bytes(4, "little")
_HEAD = rb"........ \x01\0\0\0 \x04\0\0\0 ........ [\x15\x03]\0\0\0"  # behind the magic
_PLATFORMS = {b"PS2\0": ps2, b"\0\0\0\6": gamecube}
_OTHER_PLATFORMS = {b"\x08\0\0\0": "the PC", b"\x09\0\0\0": "the PC", b"\x05\0\0\0": "the Xbox"}
_DEVICES = {PS2: 6, GAMECUBE: 3}
_UP_TO_NAMES = 256  # bytes of a texture's chunk


def is_txd(span: Span) -> bool:
    head = span.read(0, _FRONT.size + 4)
    if len(head) < _FRONT.size + 4:
        return False
    _, _, stamp, type, length, own_stamp, count, _ = _FRONT.unpack_from(head)
    following = int.from_bytes(head[_FRONT.size :], "little")
    return (type, length, own_stamp, following) == (STRUCT, 4, stamp, TEXTURE if count else EXTENSION)


def read_txd(span: Span, origin: Origin, salvage: bool) -> Parsed | None:
    if not is_txd(span):
        return None
    _, length, *_, count, _ = _FRONT.unpack(span.read(0, _FRONT.size))
    chunks: list[Span] = []
    position = _FRONT.size
    while len(chunks) < count and position + HEADER.size <= span.size:
        type, own_length, _ = HEADER.unpack(span.read(position, HEADER.size))
        if type != TEXTURE:
            break
        chunks.append(span.part(position, HEADER.size + own_length))
        position += HEADER.size + own_length
    # A length that is far too large must not hide what follows.
    end = HEADER.size + length if 0 <= HEADER.size + length - position <= 1024 else position
    return Parsed(_items(chunks, count, origin), min(end, span.size))


def _items(chunks: list[Span], count: int, origin: Origin) -> Iterator[Item]:
    names, refused = [_name_of(chunk) for chunk in chunks], Counter[str]()
    for chunk, name, step in zip(chunks, names, member_steps(names), strict=True):
        inner = Origin(origin.source, join_member(origin.member, step), name, chunk.layers, chunk.start)
        if platform := _OTHER_PLATFORMS.get(chunk.read(2 * HEADER.size, 4)):
            refused[platform] += 1
            continue
        try:
            yield _read_texture(chunk, inner)
        except Error as error:
            yield located_in_item(error, inner)
    for platform, number in refused.items():
        reason = f"{counted(number, 'texture')} for {platform}; of a TXD, only the PS2's and the GameCube's are read"
        yield located(NotReadError(reason), origin)
    if len(chunks) < count:
        yield located(
            CorruptError(f"truncated or damaged: only {len(chunks):,} of its {count:,} textures are there"), origin
        )


def _name_of(chunk: Span) -> str:
    """From as few of its bytes as will do, since all names are needed before the first texture."""
    head = chunk.read(0, _UP_TO_NAMES)
    with suppress(Error, KeyError, struct.error):
        return str(_PLATFORMS[head[2 * HEADER.size :][:4]].read_names(head, Chunk(HEADER.size, chunk.size))[0])
    return ""


def _read_texture(chunk: Span, origin: Origin) -> TextureRecord:
    size = HEADER.size + HEADER.unpack(chunk.read(0, HEADER.size))[1]
    if size > min(chunk.size, MAX_EXPANDED):
        raise truncated("the texture", size - min(chunk.size, MAX_EXPANDED))
    data, whole = chunk.read(0, size), Chunk(HEADER.size, size)
    platform = _PLATFORMS.get(data[2 * HEADER.size : 2 * HEADER.size + 4])
    if platform is None:
        raise CorruptError("it is for no known platform")
    _, mask = platform.read_names(data, whole)
    return TextureRecord(origin, platform.read_layout(data, whole), data, stated=(("mask", mask),) if mask else ())


def _as_dictionary(texture: TextureRecord) -> bytes:
    _, _, stamp = HEADER.unpack_from(texture.data)
    length, device = _FRONT.size + len(texture.data), _DEVICES[texture.layout.format.console]
    front = _FRONT.pack(DICTIONARY, length, stamp, STRUCT, 4, stamp, 1, device)
    return front + texture.data + HEADER.pack(EXTENSION, 0, stamp)


TXD = FileType(
    "TXD",
    ".txd",
    "textures",
    (PS2, GAMECUBE),
    read_txd,
    (_MAGIC,),
    (Signature(_MAGIC, _HEAD, is_txd),),
    standalone=Standalone(".txd", _as_dictionary),
    head=b"...." + _HEAD,
)
