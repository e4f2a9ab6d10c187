"""Storage buffers that are reused from batch to batch, and the device's limits on them."""

from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

if TYPE_CHECKING:
    import moderngl

    from gpudec._gpu.tuning import Tuning

_MOST_BYTES = 1 << 30  # shaders count nibbles in 32 bits


class Limits(NamedTuple):
    """What a batch must keep to. GL 4.3 promises at least the first two."""

    storage_bytes: int = 16 << 20
    work_groups: int = 65535
    cluts: int = _MOST_BYTES  # in one batch
    band_texels: int = 4096  # that one invocation deflates, unless one row has more. At most 8192.


def query_limits(context: "moderngl.Context", tuning: "Tuning") -> Limits:
    storage = context.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"]  # negative where it overflows an int
    groups = context.info["GL_MAX_COMPUTE_WORK_GROUP_COUNT"][0]
    storage_bytes = min(storage, _MOST_BYTES) if storage > 0 else _MOST_BYTES
    return Limits(storage_bytes, groups, tuning.most_cluts or _MOST_BYTES, tuning.band_texels)


class StorageBuffer:
    """Grows, and never shrinks. Only the part in use is bound."""

    def __init__(self, context: "moderngl.Context", binding: int) -> None:
        self.buffer = context.buffer(reserve=16, dynamic=True)
        self._binding = binding

    def reserve(self, size: int) -> None:
        grow(self.buffer, size)
        self.buffer.bind_to_storage_buffer(self._binding, size=max(size, 4))

    def fill(self, data: bytes | NDArray[Any]) -> None:
        self.reserve(len(data) if isinstance(data, bytes) else data.nbytes)
        self.buffer.write(data)

    def release(self) -> None:
        self.buffer.release()


def grow(buffer: "moderngl.Buffer", size: int) -> None:
    if size > buffer.size:
        buffer.orphan(size + size // 4)
