"""Compressed disc images, which are recognised only to say how to convert them."""

_ADVICE = {
    b"MComprHD": "a CHD image; convert it first with `chdman extractdvd`, or `chdman extractcd` for a CD",
    b"CISO": "a CSO image; convert it to an ISO first with `maxcso --decompress`",
}


def advice(head: bytes) -> str | None:
    return next((text for magic, text in _ADVICE.items() if head.startswith(magic)), None)
