"""From textures to the bytes of their pictures' files, on the shaders or on the host."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gpudec._backend.local_device import OpenDevice
from gpudec._backend.race import Race
from gpudec._backend.shared_device import ExportDevice
from gpudec._consoles.decode import decode_texture, texture_indices, texture_palette
from gpudec._consoles.registry import emulators
from gpudec._core.alpha import Alpha
from gpudec._core.arrays import Rgba
from gpudec._core.errors import BackendError
from gpudec._core.texture import TextureRecord
from gpudec._jobs.export.settings import Settings
from gpudec._pictures import png
from gpudec._pictures.chains import encode_chain

_TEXELS_IN_A_BATCH = 6 << 20
_TEXELS_THAT_STAY_CACHED = 1 << 17
_FEWEST_TEXELS_TO_TIME = 1 << 19  # a smaller batch says little, and `auto` leaves it to the host


class Order(NamedTuple):
    """The pictures that are wanted of one texture."""

    texture: TextureRecord  # with a palette, if it needs one
    alpha: Alpha  # as applied
    levels: list[int]  # one for each picture. A chain counts as level 0.
    is_indexed: bool = False
    has_stored_mips: bool = False
    is_flipped: bool = False


class Encoder:
    def __init__(self, settings: Settings, device: ExportDevice | None) -> None:
        self._has_used_shaders = self._has_used_host = False
        self.failure: str | None = None  # after which `auto` keeps to numpy
        self._settings = settings
        self._device = device
        self._emulator = emulators().get(settings.format)
        self._race = Race()

    @property
    def decoders(self) -> set[str]:
        """The names of those that it has used."""
        opened = self._device.opened() if self._device and self._has_used_shaders else None
        return ({opened.renderer} if opened else set()) | ({"numpy"} if self._has_used_host else set())

    def encode(self, orders: Sequence[Order]) -> Iterator[list[bytes]]:
        """The files of each order, lazily: they are best written while they are still in the processor's cache."""
        for batch in _runs(orders, _TEXELS_IN_A_BATCH):
            yield from self._encode_batch(batch)

    def _encode_batch(self, orders: Sequence[Order]) -> Iterator[list[bytes]]:
        device = self._device
        if device and self._settings.needs_shaders:
            return self._on_shaders(orders, device)
        opened = device.opened() if device and not self.failure else None
        texels = sum(order.texture.texel_count for order in orders) if opened else 0
        if device and opened and texels >= _FEWEST_TEXELS_TO_TIME:
            return self._on_the_faster(orders, texels, device, opened)
        return self._on_host(orders)

    def _on_the_faster(
        self, orders: Sequence[Order], texels: int, device: ExportDevice, opened: OpenDevice
    ) -> Iterator[list[bytes]]:
        # A software renderer is quick on the clock only by taking the other workers' cores.
        clock = device.processor_seconds if opened.is_software else time.perf_counter
        is_for_shaders, started, done = self._race.next_is_for_shaders(), clock(), 0
        try:
            for files in self._on_shaders(orders, device) if is_for_shaders else ():
                yield files
                done += 1
        except BackendError as error:
            self.failure = str(error)
        yield from self._on_host(orders[done:])
        self._race.note(clock() - started, texels, on_shaders=is_for_shaders)

    def _on_host(self, orders: Sequence[Order]) -> Iterator[list[bytes]]:
        # A few at a time, and step by step: then both the texels and each step's code stay in the caches.
        for run in _runs(orders, _TEXELS_THAT_STAY_CACHED):
            self._has_used_host = True
            decoded = [self._decode_on_host(order) for order in run]
            yield from list(map(self._files, run, decoded))

    def _on_shaders(self, orders: Sequence[Order], device: ExportDevice) -> Iterator[list[bytes]]:
        if self._settings.shaders_can_deflate:
            yield from _deflate_on_shaders(orders, device)
        else:
            yield from map(self._files, orders, self._decode_on_shaders(orders, device))
        self._has_used_shaders = True

    def _decode_on_host(self, order: Order) -> Sequence[Rgba]:
        if order.is_indexed:
            return ()
        return decode_texture(order.texture, order.alpha, mips=self._wants_mips(order)).levels

    def _decode_on_shaders(self, orders: Sequence[Order], device: ExportDevice) -> Iterator[Sequence[Rgba]]:
        for (alpha, mips), alike in groupby(orders, lambda order: (order.alpha, self._wants_mips(order))):
            yield from device.decode([order.texture for order in alike], alpha, mips)

    def _wants_mips(self, order: Order) -> bool:
        return self._settings.is_chain or any(order.levels)

    def _files(self, order: Order, decoded: Sequence[Rgba]) -> list[bytes]:
        if order.is_flipped:
            decoded = [level[::-1].copy() for level in decoded]
        return [self._file(order, decoded, level) for level in order.levels]

    def _file(self, order: Order, decoded: Sequence[Rgba], level: int) -> bytes:
        settings = self._settings
        if settings.is_chain:
            return encode_chain(decoded, settings.format, stored_mips=order.has_stored_mips)
        if order.is_indexed:
            indices, palette = texture_indices(order.texture, level), texture_palette(order.texture, order.alpha)
            return png.encode_indexed(indices[::-1] if order.is_flipped else indices, palette, settings.compression)
        rgba = self._emulator.as_it_loads(order.texture, decoded[level]) if self._emulator else decoded[level]
        return png.encode_rgba(rgba, settings.compression)


def _runs(orders: Sequence[Order], texels: int) -> Iterator[Sequence[Order]]:
    """Each ends with the order that brings it to so many texels."""
    start = total = 0
    for end, order in enumerate(orders, 1):
        total += order.texture.texel_count
        if total >= texels or end == len(orders):
            yield orders[start:end]
            start, total = end, 0


def _deflate_on_shaders(orders: Sequence[Order], device: ExportDevice) -> Iterator[list[bytes]]:
    from gpudec._gpu.png.streams import Request, deflate

    requests = [
        Request(order.texture, order.alpha, any(order.levels), order.is_indexed, order.is_flipped) for order in orders
    ]
    for order, streams in zip(orders, deflate(requests, device), strict=True):
        palette, levels = (
            texture_palette(order.texture, order.alpha) if order.is_indexed else None,
            order.texture.layout.levels,
        )
        yield [png.around(streams[n], levels[n].width, levels[n].height, palette) for n in order.levels]
