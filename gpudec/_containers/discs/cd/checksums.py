"""A raw sector's EDC, which detects errors, and its P and Q parity, which corrects them.

sector          EDC covers    EDC is at   then
mode 1          0 to 2063     2064        8 zeros, P, Q
mode 2 form 1   16 to 2071    2072        P and Q, reckoning the header as zeros
mode 2 form 2   16 to 2347    2348        nothing
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gpudec._containers.discs.cd.loops import edc
from gpudec._containers.discs.cd.tracks import RAW_SECTOR
from gpudec._core.arrays import Bytes, Positions

_HEADER, _MODE, _SUBMODE = 12, 15, 18
IS_FORM_2 = 0x20
# The bytes that make each parity word, counted from the header.
_P_WORDS = np.add.outer(np.arange(86), 86 * np.arange(24))
_Q_WORDS = np.add.outer(np.arange(52) // 2 * 86 + np.arange(52) % 2, 88 * np.arange(43)) % 2236


def repair(sectors: Bytes) -> None:
    """Gives each row, which is a raw sector, the checksums that match its data."""
    is_mode_2 = sectors[:, _MODE] == 2
    is_form_2 = is_mode_2 & (sectors[:, _SUBMODE] & IS_FORM_2 > 0)
    for sector, has_subheader, is_long in zip(sectors, is_mode_2, is_form_2, strict=True):
        start, end = (16, 2348) if is_long else (16, 2072) if has_subheader else (0, 2064)
        sector[end : end + 4].view("<u4")[0] = edc(sector[start:end].tobytes())
    sectors[~is_mode_2, 2068:2076] = 0
    with_parity = sectors[~is_form_2]
    write_parity(with_parity)
    sectors[~is_form_2] = with_parity


def write_parity(sectors: Bytes) -> None:
    """Into each row, which is a raw sector."""
    body = sectors[:, _HEADER:RAW_SECTOR].copy()
    body[sectors[:, _MODE] == 2, :4] = 0
    body[:, 2064:2236] = _parities(body, _P_WORDS)
    body[:, 2236:] = _parities(body, _Q_WORDS)
    sectors[:, _HEADER + 2064 : RAW_SECTOR] = body[:, 2064:]


def _parities(body: Bytes, words: Positions) -> Bytes:
    """Every word's first parity byte, and then every word's second."""
    length = words.shape[1]
    shares = _parity_shares(length).take(body.take(words.T, axis=1) + _row_starts(length), mode="clip")
    pairs = np.bitwise_xor.reduce(shares, axis=1)
    return np.concatenate([pairs & 0xFF, pairs >> 8], axis=1).astype(np.uint8)


@cache
def _row_starts(length: int) -> NDArray[np.uint16]:
    return np.arange(0, length * 256, 256, dtype=np.uint16)[:, None]


@cache
def _parity_shares(length: int) -> NDArray[np.uint16]:
    """The code is linear. Row j has what each value of a word's byte j adds to its two parity bytes."""
    values = np.arange(256)
    doubled = (values << 1 ^ 0x1D * (values >> 7)) & 0xFF  # in GF(256)
    divided_by_3 = np.argsort(values ^ doubled)
    rows, weighted = [], doubled[values]
    for _ in range(length):
        weighted = doubled[weighted]
        first = divided_by_3[weighted ^ values]
        rows.append(first | (first ^ values) << 8)
    return np.array(rows[::-1], np.uint16).ravel()
