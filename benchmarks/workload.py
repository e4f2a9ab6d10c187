"""The reference workload: many small, distinct textures, in the mix of a real disc."""

import random
import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import gpudec
from benchmarks import plain_prs

SVR_SHARE_BY_WIDTH = {64: 25, 128: 60, 256: 10}
GLIDE_SHARE = 5
LARGEST_GLIDE = 200_000
SVR_BODY = 32  # after the GBIX chunk and the PVRT header
GLIDE_BODY = 2048  # past any header and table


class Mix:
    """Draws on a folder's loose textures, leaving out those that the baseline cannot read."""

    def __init__(self, folder: Path) -> None:
        self._svr: dict[int, list[bytes]] = {width: [] for width in SVR_SHARE_BY_WIDTH}
        self._glide: list[bytes] = []
        for texture in gpudec.scan(folder, search=False, on_error=lambda error: None):
            if texture.member or texture._record.has_external_palette or texture.format == "psmct24":
                continue
            data = Path(texture.source).read_bytes()
            if texture.container == "svr" and data[16:20] == b"PVRT" and texture.width in self._svr:
                self._svr[texture.width].append(data)
            elif data.startswith(b"3df") and GLIDE_BODY + 3 < len(data) < LARGEST_GLIDE:
                has_plain_header = data.split(b"\n", 2)[1] == texture.format.encode()
                if has_plain_header:
                    self._glide.append(data)
        if not any(self._svr.values()):
            raise SystemExit(f"{folder} has no loose SVR file 64, 128 or 256 texels wide")

    def picks(self, count: int, *, with_glide: bool = True) -> Iterator[bytes]:
        groups = [*self._svr.values(), self._glide]
        shares = [*SVR_SHARE_BY_WIDTH.values(), GLIDE_SHARE * with_glide]
        shares = [share * bool(group) for share, group in zip(shares, groups, strict=True)]
        rng = random.Random(0)
        return (rng.choice(rng.choices(groups, shares)[0]) for _ in range(count))

    def one_of_256(self) -> bytes | None:
        """An 8-bit SVR of 256x256."""
        textures = map(gpudec.load, self.picks(2000, with_glide=False))
        fitting = (each for each in textures if (each.format, each.width, each.height) == ("psmt8", 256, 256))
        return next((each.to_bytes() for each in fitting), None)

    def files(self, count: int) -> Iterator[bytes]:
        """Each has its number written into its data, so that nothing can be cached by content."""
        for number, data in enumerate(self.picks(count)):
            yield stamped(data, GLIDE_BODY if data.startswith(b"3df") else SVR_BODY, number)

    def write_loose(self, count: int, folder: Path) -> Path:
        for number, data in enumerate(self.files(count)):
            target = folder / f"{number // 500:03}" / f"{number:06}.{'3df' if data.startswith(b'3df') else 'svr'}"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
        return folder


def stamped(data: bytes, position: int, number: int) -> bytes:
    return data[:position] + number.to_bytes(3, "little") + data[position + 3 :]


def packed_entries(mix: Mix, count: int) -> Iterator[bytes]:
    """The same mix, without .3df, as PRSH entries on sector boundaries."""
    compressed = cache(lambda data: plain_prs.compress(data, literal_prefix=SVR_BODY + 8))
    for number, data in enumerate(mix.picks(count, with_glide=False)):
        stream = stamped(compressed(data), SVR_BODY + SVR_BODY // 8 + 1, number)  # a flag byte to eight literals
        entry = struct.pack("<4sIII48x", b"PRSH", 0x40, len(stream), len(data)) + stream
        yield entry + bytes(-len(entry) % 2048)
