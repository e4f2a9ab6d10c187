"""The GameCube's CISO: a byte for each block that says whether it is there, and then those that are."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import accumulate

from gpudec._containers.blocks import BlockImage, BlockWrapper, Run, join_run
from gpudec._containers.container import HEAD, Opened
from gpudec._containers.discs.gamecube import DISC_SIZE, GamecubeDisc
from gpudec._core.errors import Error, truncated
from gpudec._core.span import Layer, Span

_HEADER_SIZE = 0x8000
_PIECE = 0x8000  # its blocks are usually 2 MiB, and are read in smaller pieces


def _block_size(head: bytes) -> int:
    return int.from_bytes(head[4:8], "little")


class _CisoImage(BlockImage):
    """Its size is not stored, so it is at least that of a whole disc."""

    def __init__(self, packed: Span) -> None:
        if packed.size < _HEADER_SIZE:
            raise truncated("the CISO header", _HEADER_SIZE - packed.size)
        header = packed.read(0, _HEADER_SIZE)
        self._packed = packed
        self._pieces_in_block = _block_size(header) // _PIECE
        self._is_there = [bool(flag) for flag in header[8:].rstrip(b"\0")]
        self._blocks_before = list(accumulate(self._is_there, initial=0))
        self.end_of_blocks = len(self._is_there) * _block_size(header)
        super().__init__(max(self.end_of_blocks, DISC_SIZE), _PIECE)

    def is_padding(self, number: int) -> bool:
        block = number // self._pieces_in_block
        return block >= len(self._is_there) or not self._is_there[block]

    def make_job(self, first: int, count: int) -> Callable[[], Run]:
        return partial(join_run, first, [self._piece(number) for number in range(first, first + count)], _PIECE)

    def _piece(self, number: int) -> bytes | str:
        if self.is_padding(number):
            return bytes(_PIECE)
        block, place = divmod(number, self._pieces_in_block)
        stored_number = self._blocks_before[block] * self._pieces_in_block + place
        data = self._packed.read(_HEADER_SIZE + stored_number * _PIECE, _PIECE)
        return data if len(data) == _PIECE else f"truncated: the image ends before block {block:,} does"


class GamecubeCiso(BlockWrapper):
    name = "ciso"
    image_type = _CisoImage

    def recognises(self, head: bytes, span: Span) -> bool:
        """It has a block size where the PS2's CSO has 0 or its header's size."""
        return head.startswith(b"CISO") and _block_size(head) >= _PIECE and _block_size(head).bit_count() == 1

    def open(self, span: Span) -> Opened:
        """It ends with its last block, or with a file of zeros that lies behind that."""
        whole, disc = super().open(span).span, GamecubeDisc()
        ends = [_CisoImage(span).end_of_blocks]
        with suppress(Error):  # whatever reads the disc in earnest reports it
            if disc.recognises(whole.read(0, HEAD), whole):
                ends += [member.start + member.size for member in disc.read_directory(whole).members]
        size = max(end for end in ends if end <= whole.size)
        return Opened(
            Layer(self, span.start, span.size, unpacked_size=size).open(span), padding=max(size - span.size, 0)
        )
