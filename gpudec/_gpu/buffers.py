"""Storage buffers that are reused from batch to batch, and the device's limits on them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

if TYPE_CHECKING:
    import moderngl

_MOST_BYTES = 1 << 30  # shaders count nibbles in 32 bits


class Limits(NamedTuple):
    """GL 4.3 promises at least these."""

    storage_bytes: int = 16 << 20
    work_groups: int = 65535

    @classmethod
    def of(cls, context: "moderngl.Context") -> "Limits":
        storage = context.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"]  # negative where it overflows an int
        groups = context.info["GL_MAX_COMPUTE_WORK_GROUP_COUNT"][0]
        return cls(min(storage, _MOST_BYTES) if storage > 0 else _MOST_BYTES, groups)


class StorageBuffer:
    """Grows, and never shrinks. Only the part in use is bound."""

    def __init__(self, context: "moderngl.Context", binding: int) -> None:
        self.buffer = context.buffer(reserve=16, dynamic=True)
        self._binding = binding

    def reserve(self, size: int) -> None:
        if size > self.buffer.size:
            self.buffer.orphan(size + size // 4)
        self.buffer.bind_to_storage_buffer(self._binding, size=max(size, 4))

    def fill(self, data: bytes | NDArray[Any]) -> None:
        self.reserve(memoryview(data).nbytes)  # type: ignore[arg-type]
        self.buffer.write(data)

    def fill_joined(self, parts: Sequence[bytes | memoryview]) -> None:
        self.fill(b"".join(parts))

    def release(self) -> None:
        self.buffer.release()
