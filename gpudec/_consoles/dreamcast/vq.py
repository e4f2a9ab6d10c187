"""Vector quantisation: each byte of a level picks a block of 2x2 texels from the codebook that all levels share."""

from collections.abc import Sequence

import numpy as np

from gpudec._consoles.blocks import split_into_blocks, untouched_blocks
from gpudec._consoles.dreamcast.formats import CODEBOOK_ENTRY_SIZE, CODEBOOK_FORMATS
from gpudec._consoles.dreamcast.texels import decode_texels, encode_texels
from gpudec._consoles.dreamcast.twiddle import twiddled_positions
from gpudec._consoles.quantise import cluster, nearest_rows
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Bytes, Mask, Positions, Rgba, Values
from gpudec._core.layout import Level
from gpudec._core.texture import TextureRecord

_BLOCK_BYTES = 16  # as RGBA


def read_codebook(texture: TextureRecord) -> Values:
    """`(256, 2, 2)` values, in rows. Entries past its end are zeros."""
    assert texture.layout.codebook is not None
    offset, count = texture.layout.codebook
    stored = texture.data[offset : offset + count * CODEBOOK_ENTRY_SIZE].ljust(256 * CODEBOOK_ENTRY_SIZE, b"\0")
    return np.frombuffer(stored, "<u2").reshape(256, 2, 2).swapaxes(1, 2)  # an entry is stored in columns


def read_indices(texture: TextureRecord, level: Level) -> Bytes:
    return np.frombuffer(texture.data, np.uint8, level.size, level.offset).take(_index_positions(level), mode="clip")


def decode_level(texture: TextureRecord, level: Level, alpha: Alpha) -> Rgba:
    format, codebook = CODEBOOK_FORMATS[texture.layout.format], read_codebook(texture)
    indices = read_indices(texture, level)
    if level.width == 1:  # it shows the bottom right texel
        return decode_texels(format, codebook[indices, 1, 1], alpha)
    pairs = np.ascontiguousarray(decode_texels(format, codebook, alpha)).reshape(256, 2, 8).view(np.uint64)[..., 0]
    rows = np.stack([pairs[:, y].take(indices, mode="wrap") for y in (0, 1)], axis=1)
    return rows.view(np.uint8).reshape(level.height, level.width, 4)


class VqEncoder:
    """A block is a row of 16 bytes here: four RGBA texels, in rows."""

    def __init__(self, texture: TextureRecord, alpha: Alpha) -> None:
        assert texture.layout.codebook is not None
        self._texture = texture
        self._alpha = alpha
        self._format = CODEBOOK_FORMATS[texture.layout.format]
        self._offset, self._size = texture.layout.codebook
        self._codebook = read_codebook(texture)[: self._size].astype(np.uint32)

    def write(self, data: bytearray, pictures: Sequence[Rgba], is_untouched: Mask) -> None:
        """Level 0 comes first: the codebook stays if it holds all its blocks, and else is made for them."""
        levels = self._texture.layout.levels
        blocks = [split_into_blocks(picture, 2, 2).reshape(-1, _BLOCK_BYTES) for picture in pictures]
        old_entries = self._decoded(self._codebook)
        keeps_codebook = np.array_equal(old_entries[nearest_rows(blocks[0], old_entries)], blocks[0])
        if not keeps_codebook:
            self._choose_codebook(blocks, old_entries)
            data[self._offset : self._offset + self._size * CODEBOOK_ENTRY_SIZE] = (
                self._codebook.swapaxes(1, 2).astype("<u2").tobytes()
            )

        entries = self._decoded(self._codebook)
        for level, level_blocks in zip(levels, blocks, strict=True):
            positions = _index_positions(level)
            if level.width == 1:
                corners = decode_texels(self._format, self._codebook[:, 1, 1:], self._alpha)[:, 0]
                indices = nearest_rows(level_blocks[:, :4], corners)
            else:
                indices = nearest_rows(level_blocks, entries)
            indices = indices.reshape(positions.shape)
            if keeps_codebook and level is levels[0]:
                is_kept = untouched_blocks(is_untouched, 0, level, 2, 2)
                indices = np.where(is_kept, read_indices(self._texture, level), indices)
            np.frombuffer(data, np.uint8, level.size, level.offset)[positions] = indices

    def _choose_codebook(self, blocks: list[Bytes], old_entries: Bytes) -> None:
        chosen = self._cluster(blocks[0], self._size, old_entries)
        if len(chosen) < self._size and len(blocks) > 1:
            spare = self._cluster(np.concatenate(blocks[1:]), self._size - len(chosen), old_entries)
            chosen = np.concatenate([chosen, spare])
        # Encoding YUV again would change it, so an entry that was there keeps its bits.
        nearest = nearest_rows(chosen, old_entries)
        was_there = (old_entries[nearest] == chosen).all(axis=1)
        self._codebook[: len(chosen)] = np.where(
            was_there[:, None, None], self._codebook[nearest], self._encoded(chosen)
        )

    def _cluster(self, blocks: Bytes, size: int, old_entries: Bytes) -> Bytes:
        was_there = (old_entries[nearest_rows(blocks, old_entries)] == blocks).all(axis=1)
        snapped = np.ascontiguousarray(np.where(was_there[:, None], blocks, self._snap(blocks)))
        distinct, counts = np.unique(snapped.view(f"V{_BLOCK_BYTES}"), return_counts=True)
        return cluster(distinct.view(np.uint8).reshape(-1, _BLOCK_BYTES), counts, size, self._snap)

    def _snap(self, blocks: Bytes) -> Bytes:
        return self._decoded(self._encoded(blocks))

    def _encoded(self, blocks: Bytes) -> Values:
        return encode_texels(self._format, blocks.reshape(-1, 2, 2, 4), self._alpha)

    def _decoded(self, entries: Values) -> Bytes:
        return decode_texels(self._format, entries, self._alpha).reshape(-1, _BLOCK_BYTES)


def _index_positions(level: Level) -> Positions:
    return twiddled_positions(max(level.width // 2, 1), max(level.height // 2, 1))
