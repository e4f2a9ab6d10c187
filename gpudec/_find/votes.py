"""Pairs each feature of the picture with the nearest of the textures', and counts the pairs for each texture.

The picture's features are hashed, and the textures' stream past them once. So the index needs no structure of its
own, it need not be in memory, and its parts may come in any order.
"""

import threading
from collections.abc import Collection
from ctypes import c_size_t, c_void_p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpudec._core.loops import Loop
from gpudec._find.index import PATTERN_SIDE, Features
from gpudec._find.spots import Floats, Numbers, Vectors

_KEEP_NEAREST = Loop("keep_nearest", None, *[c_void_p] * 4, c_size_t, *[c_void_p] * 5, c_size_t)
_KEY_BITS = 16  # the signs of a vector's first values
_UNSURE_BITS = 4  # a feature of the picture is listed under every key that differs only in these
_KEPT = 8
_FARTHEST = 520  # two vectors that differ by more have nothing in common
_NOISE = 30  # by which two of the same spot differ anyway
# An entry: the distance in bits 48 to 63, the texture's number in 16 to 47, and its feature's number in 0 to 15.
_NO_ENTRY = _FARTHEST << 48 | (1 << 48) - 1
_LEAST_LIKENESS = 0.8  # of a near copy's pattern


class Pairs(NamedTuple):
    """Of one texture, likeliest first."""

    texture: int
    rows: Numbers  # of the picture's features
    places: NDArray[np.void]


class Ballot(NamedTuple):
    """Every pair."""

    rows: Numbers
    textures: Numbers
    features: Numbers  # in those
    weights: Floats


class Votes:
    def __init__(self, picture: Vectors, texture_count: int) -> None:
        self._picture = np.ascontiguousarray(picture)
        self._starts, self._listed = _hash_table(self._picture)
        self._nearest: dict[int, NDArray[np.uint64]] = {}  # each thread has its own
        self._places: dict[int, NDArray[np.void]] = {}
        self._counts = np.zeros(texture_count)
        self._patterns = np.zeros((texture_count, PATTERN_SIDE**2), np.uint8)

    def add(self, textures: Numbers, features: Features) -> None:
        """Several threads may, at once."""
        counts = features.counts.astype(np.intp)
        ends = np.cumsum(counts)
        self._counts[textures], self._patterns[textures] = counts, features.patterns
        self._places.update(zip(textures.tolist(), np.split(features.places, ends), strict=False))

        vectors = np.ascontiguousarray(features.vectors)
        keys = _keys_of(vectors)
        labels = np.repeat((textures << 16) - (ends - counts), counts) + np.arange(len(vectors))
        order = np.argsort(keys, kind="stable")
        nearest = self._nearest.setdefault(threading.get_ident(), self._no_entries())
        farthest = (nearest[:, -1] >> 48).astype(np.uint16)
        theirs = (each.ctypes.data for each in (vectors, keys, labels, order))
        ours = (each.ctypes.data for each in (self._picture, self._starts, self._listed, nearest, farthest))
        _KEEP_NEAREST(*theirs, len(vectors), *ours, _KEPT)

    def ballot(self) -> Ballot:
        """A pair weighs more if it is nearer than the feature's other pairs. Among many copies, none is."""
        entries = np.sort(np.hstack([self._no_entries(), *self._nearest.values()]), axis=1)[:, :_KEPT]
        distances = (entries >> 48).astype(np.float32) + _NOISE
        leads = np.log(distances[:, -1:] / distances) + 0.15 * np.log((_FARTHEST + _NOISE) / distances)
        is_pair = entries != _NO_ENTRY
        found = entries[is_pair].astype(np.intp)
        return Ballot(np.nonzero(is_pair)[0], found >> 16 & 0xFFFF_FFFF, found & 0xFFFF, leads[is_pair] ** 3)

    def leaders(
        self, ballot: Ballot, may_vote: NDArray[np.bool_], count: int, pairs_for_each: int, but: Collection[int]
    ) -> list[Pairs]:
        weights = ballot.weights * may_vote[ballot.rows]
        # A texture with many features gets more pairs by chance.
        votes = np.bincount(ballot.textures, weights, len(self._counts)) / (self._counts + 20) ** 0.3
        votes[list(but)] = 0
        leaders = []
        for texture in np.argsort(-votes, kind="stable")[: min(count, np.count_nonzero(votes))].tolist():
            own = np.flatnonzero((ballot.textures == texture) & (weights > 0))
            best = own[np.argsort(-weights[own], kind="stable")[:pairs_for_each]]
            leaders.append(Pairs(texture, ballot.rows[best], self._places[texture][ballot.features[best]]))
        return leaders

    def near_copies(self, texture: int, count: int) -> list[int]:
        """The textures whose patterns are most like its own."""
        patterns: Floats = self._patterns - self._patterns.mean(axis=1, keepdims=True, dtype=np.float32)
        patterns /= np.sqrt(np.einsum("ij,ij->i", patterns, patterns) + 1)[:, None]
        likeness = np.einsum("ij,j->i", patterns, patterns[texture])
        likeness[texture] = 0
        most_like = np.argsort(-likeness, kind="stable")[:count].tolist()
        return [number for number in most_like if likeness[number] > _LEAST_LIKENESS]

    def _no_entries(self) -> NDArray[np.uint64]:
        return np.full((len(self._picture), _KEPT), _NO_ENTRY, np.uint64)


def _keys_of(vectors: Vectors) -> NDArray[np.uint16]:
    return np.packbits(vectors.ravel() >= 128, bitorder="little").view("<u2")[::2].copy()


def _hash_table(vectors: Vectors) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Where each key's rows start, and all the rows."""
    sureness = np.abs(vectors[:, :_KEY_BITS] - np.float32(127.5))
    keys = _keys_of(vectors)[:, None]
    for bit in np.argsort(sureness, axis=1, kind="stable")[:, :_UNSURE_BITS].T:
        keys = np.concatenate([keys, keys ^ (1 << bit[:, None]).astype(np.uint16)], axis=1)
    starts = np.concatenate([[0], np.bincount(keys.ravel(), minlength=1 << _KEY_BITS).cumsum()])
    return starts.astype(np.uint32), (np.argsort(keys.ravel(), kind="stable") >> _UNSURE_BITS).astype(np.uint32)
