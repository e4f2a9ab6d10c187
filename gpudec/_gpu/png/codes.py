"""A fixed Huffman code for each kind of picture, from a rough model of real textures.

Counting each picture's symbols would save 8% of the bytes, at the cost of a second pass over every texel.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpudec._consoles.colours import widened
from gpudec._core.format import Format
from gpudec._gpu import glsl
from gpudec._gpu.png import huffman
from gpudec._gpu.png.huffman import DISTANCE_SYMBOLS, END_OF_BLOCK, LENGTH_SYMBOLS, LONGEST_MATCH, Bits

CODE = glsl.record_type("png/records.glsl", "Code")
LONGEST_LITERAL = 12  # bits, so that two fit an entry
# With their extra bits. Together they fit a word.
_LONGEST_LENGTH, _LONGEST_DISTANCE = 15, 17
_USED_DISTANCE_SYMBOLS = 28  # up to the shader's FARTHEST
_ZLIB_HEADER = Bits(0x0178, 16)


class Model(NamedTuple):
    texel_size: int  # in the stream
    index_bits: int  # 0 where the texels are colours
    has_narrow_channels: bool  # of under 8 bits, so that few of the 256 bytes occur
    literal_share: float  # of all symbols but distances
    lone_share: float  # of the matches, those of just one texel


MODELS = (
    Model(4, 4, True, 0.08, 0.13),
    Model(4, 4, False, 0.10, 0.13),
    Model(4, 8, True, 0.20, 0.45),
    Model(4, 8, False, 0.25, 0.45),
    Model(4, 0, True, 0.40, 0.30),
    Model(4, 0, False, 0.55, 0.35),
    Model(1, 4, False, 0.45, 0),
    Model(1, 8, False, 0.80, 0),
)


def choose_code(colours: Format, index_bits: int, *, as_indices: bool) -> int:
    """Its place in `MODELS`. `colours` is the format of the CLUT's entries, or else of the texels."""
    is_narrow = not as_indices and all(0 < channel.bits < 8 for channel in colours.channels[:3])
    return [model[:3] for model in MODELS].index((1 if as_indices else 4, index_bits, is_narrow))


@cache
def code_record(number: int) -> bytes:
    """For the shaders. Making one takes some milliseconds."""
    model, record = MODELS[number], np.zeros((), CODE)
    symbols, distances = _symbol_code(model), _distance_code(model)
    record["literals"] = [_entry(bits) for bits in symbols[: END_OF_BLOCK + 1]]
    record["distances"] = [_entry(bits) for bits in distances]
    for length in _match_weights(model):
        symbol, extra = huffman.length_symbol(length)
        record["lengths"][length] = _entry(huffman.joined([symbols[END_OF_BLOCK + 1 + symbol], extra]))
    header = huffman.joined([_ZLIB_HEADER, huffman.block_header(symbols, distances)])
    record["header_size"] = header.size
    record["header"] = np.frombuffer(header.value.to_bytes(record["header"].nbytes, "little"), "<u4")
    return record.tobytes()


def _entry(bits: Bits) -> int:
    return bits.size << 24 | bits.value


def _symbol_code(model: Model) -> list[Bits]:
    """Of literals, the end, and lengths."""
    literals = _literal_weights(model)
    lengths, longest_lengths = np.zeros(LENGTH_SYMBOLS), [_LONGEST_LENGTH] * LENGTH_SYMBOLS
    for length, weight in _match_weights(model).items():
        symbol, extra = huffman.length_symbol(length)
        lengths[symbol] += weight
        longest_lengths[symbol] = _LONGEST_LENGTH - extra.size
    literals *= model.literal_share / literals.sum()
    lengths *= (1 - model.literal_share) / lengths.sum()
    weights = [*literals.tolist(), 1e-6, *lengths.tolist()]
    return huffman.make_code(weights, [LONGEST_LITERAL] * (END_OF_BLOCK + 1) + longest_lengths)


def _literal_weights(model: Model) -> NDArray[np.float64]:
    weights = np.zeros(256)
    if model.texel_size == 1:
        weights[: 1 << model.index_bits] = 1
        weights[0] += 4  # each row starts with it
        return weights
    if model.has_narrow_channels:
        weights += 0.001 / 256  # any byte may still occur
        for bits, share in ((4, 0.1), (5, 0.45), (6, 0.1)):
            weights[widened(bits)] += share / (1 << bits)
    else:
        weights += 0.65 / 256
    weights[0] += 0.25 if model.index_bits == 4 else 0.1  # so few are literals that the rows' filter bytes count
    weights[255] += 0.22
    return weights


def _match_weights(model: Model) -> dict[int, float]:
    """By length in bytes. Long ones are rare, but for the longest, which flat areas give."""
    shortest, longest = (3, LONGEST_MATCH) if model.texel_size == 1 else (2, LONGEST_MATCH // 4)
    texels = np.arange(shortest, longest + 1)
    shares = texels**-2.6
    shares *= (0.97 - model.lone_share) / shares.sum()
    shares[-1] += 0.03
    weights = dict(zip((texels * model.texel_size).tolist(), shares.tolist(), strict=True))
    return weights | {4: model.lone_share} if model.lone_share else weights


def _distance_code(model: Model) -> list[Bits]:
    """Each doubling of the distance is about as likely, up to a few rows. The texel before is likeliest."""
    weights = np.zeros(DISTANCE_SYMBOLS)
    nearest = model.texel_size - 1  # its symbol
    weights[nearest:_USED_DISTANCE_SYMBOLS] = 3
    weights[14:23] = 6
    weights[nearest] = 16
    longest = [_LONGEST_DISTANCE - huffman.distance_extra_size(symbol) for symbol in range(DISTANCE_SYMBOLS)]
    return huffman.make_code((weights / weights.sum()).tolist(), [min(bits, 15) for bits in longest])
