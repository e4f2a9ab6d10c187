"""What is recognised but not read. Searching it as if it were plain would miss textures, or shear them."""

from gpudec._containers.container import Refused
from gpudec._core.span import Span

_DOLPHIN = "convert it first with `dolphin-tool convert -f iso -i FILE -o FILE.iso`"


class _Compression(Refused):
    def __init__(self, name: str, magic: bytes) -> None:
        super().__init__(f"{name} compression is not read; expand it first with Puyo Tools", magic)
        self.sector_pattern = magic

    def stated_size(self, span: Span) -> int:
        """Just its magic. Flag bytes break up its literals, so nothing in it passes for a texture."""
        return 4


class _WiiDisc(Refused):
    def recognises(self, head: bytes, span: Span) -> bool:
        return head[0x18:0x1C] == b"\x5d\x1c\x9e\xa3"


class _GamecubeCiso(Refused):
    def recognises(self, head: bytes, span: Span) -> bool:
        """It has a block size where the other CISO has 0 or its header's size."""
        block_size = int.from_bytes(head[4:8], "little")
        return head.startswith(b"CISO") and block_size >= 1 << 15 and block_size.bit_count() == 1


class _PowerVrSdk(Refused):
    def recognises(self, head: bytes, span: Span) -> bool:
        """Its older header starts with its own size."""
        is_older = head.startswith(b"\x34\0\0\0") and span.read(44, 4) == b"PVR!"
        return is_older or head.startswith((b"PVR\x03", b"\x03RVP"))


REFUSED = [
    Refused("a TM2@ file, which is Tales of Destiny 2's own format and no TIM2", b"TM2@"),
    _PowerVrSdk("a texture of Imagination's PowerVR SDK, which shares only its suffix with the Dreamcast's PVR"),
    Refused("an ECM file; convert it first with `unecm FILE`, or `ecm2bin FILE`", b"ECM\0"),
    Refused(f"an RVZ or WIA image; {_DOLPHIN}", b"RVZ\1", b"WIA\1"),
    Refused(f"a GCZ or WBFS image; {_DOLPHIN}", b"\x01\xc0\x0b\xb1", b"WBFS"),
    _GamecubeCiso(f"a GameCube CISO image; {_DOLPHIN}"),
    _WiiDisc("a Wii disc, which is enciphered; extract its files first with `dolphin-tool extract -i FILE -o FOLDER`"),
    _Compression("LZ00", b"LZ00"),
    _Compression("CXLZ", b"CXLZ"),
    _Compression("CNX", b"CNX\2"),
]
