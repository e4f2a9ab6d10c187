"""What is recognised but not read. Searching it as if it were plain would miss textures, or shear them."""

from gpudec._containers.container import Refused
from gpudec._core.span import Span

WII_DISC = "a Wii disc, which is enciphered; extract its files first with `dolphin-tool extract -i FILE -o FOLDER`"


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


class _PowerVrSdk(Refused):
    def recognises(self, head: bytes, span: Span) -> bool:
        """Its older header starts with its own size."""
        is_older = head.startswith(b"\x34\0\0\0") and span.read(44, 4) == b"PVR!"
        return is_older or head.startswith((b"PVR\x03", b"\x03RVP"))


REFUSED = [
    Refused("a TM2@ file, which is Tales of Destiny 2's own format and no TIM2", b"TM2@"),
    _PowerVrSdk("a texture of Imagination's PowerVR SDK, which shares only its suffix with the Dreamcast's PVR"),
    Refused("an ECM file; convert it first with `unecm FILE`, or `ecm2bin FILE`", b"ECM\0"),
    Refused(WII_DISC, b"WBFS"),
    _WiiDisc(WII_DISC),
    _Compression("LZ00", b"LZ00"),
    _Compression("CXLZ", b"CXLZ"),
    _Compression("CNX", b"CNX\2"),
]
